"""The front matter that limits a rule file to part of a project."""

import json
import re

MAX_CHARACTERS = 64 * 1024

_BLOCK = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_YAML = re.compile(r"""\A(?:(?:#.*)?\n)*+(?:[a-z][\w-]*:\s|\Z)|^[ {"']*paths["']?:""", re.MULTILINE)
_UNQUOTED_VALUE = re.compile(r"^([\w-]+:[ \t]+|[ \t]*-[ \t]+)([^\s\"'#|>].*)$", re.MULTILINE)
# Not those of a character class, as in `[Mm]akefile` or `*.[ch]`.
_LIST_BRACKETS = re.compile(r"""^\[(?!\w+\].)|(?<!\[\w)(?<!\[\w\w)\]$""")
_BRACES = re.compile(r"\{[^{}]*\}")


class FrontMatterError(Exception):
    """The front matter gives no usable `paths:`."""


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, if any, and the markdown after it.

    Around anything but YAML, those lines are thematic breaks and the text is all markdown.
    """
    block = _BLOCK.match(text)
    return (block[1], text[block.end() :]) if block and _YAML.search(block[1]) else ("", text)


def scope_in(front_matter: str) -> tuple[str, ...]:
    """The globs under `paths:`, in gitignore style."""
    if "paths" not in front_matter:
        return ()
    if len(front_matter) > MAX_CHARACTERS:
        raise FrontMatterError(f"is over {MAX_CHARACTERS // 1024} KiB")
    try:
        values = _paths_in(front_matter)
    except FrontMatterError:
        # A bare `**/*.ts` is not YAML, but Claude Code's own examples were once written so.
        values = _paths_in(_UNQUOTED_VALUE.sub(_quoted, front_matter))
    return tuple(from_root(glob) for value in values for glob in _split_at_commas(value))


def loose_values(front_matter: str, key: str) -> list[str]:
    """A field's values, from a list or between commas. Cursor and its kin do not write YAML."""
    field = re.search(rf"^{key}[ \t]*:(.*(?:\n[ \t#-].*|\n(?=\n))*)", front_matter, re.MULTILINE)
    values = []
    for line in field[1].splitlines() if field else ():
        text = f" {line}".partition(" #")[0].strip().removeprefix("- ")
        values += _split_at_commas(_LIST_BRACKETS.sub("", text.strip()))
    bare = (value.strip("\"' ") for value in values)
    return [value for value in bare if value not in ("", "null", "~", "|", ">", ">-", "|-")]


def _paths_in(front_matter: str) -> list[str]:
    import yaml

    try:
        fields = yaml.load(front_matter, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise FrontMatterError("is not valid YAML") from error
    paths = fields.get("paths", []) if isinstance(fields, dict) else []
    values = paths if isinstance(paths, list) else [paths]
    if not all(isinstance(value, str) for value in values):
        raise FrontMatterError("has a `paths:` that is neither a glob nor a list of globs")
    return values


def _quoted(line: re.Match[str]) -> str:
    value = line[2].partition(" #")[0].strip()
    if not value.startswith("["):
        return line[1] + json.dumps(value, ensure_ascii=False)
    if not value.endswith("]"):
        return line[0]
    globs = [glob.strip("\"'") for glob in _split_at_commas(value[1:-1])]
    return line[1] + json.dumps(globs, ensure_ascii=False)


def _split_at_commas(value: str) -> list[str]:
    """Commas inside braces are part of one glob."""
    parts, start, depth = [], 0, 0
    for index, character in enumerate(value):
        depth = max(0, depth + (character == "{") - (character == "}"))
        if character == "," and not depth:
            parts.append(value[start:index])
            start = index + 1
    return [part.strip() for part in (*parts, value[start:]) if part.strip()]


def from_root(glob: str) -> str:
    """A rule file's `*.md` means the project root only, which gitignore style spells `/*.md`."""
    if glob.startswith("./"):
        return glob[1:]
    has_folder = "/" in _BRACES.sub("{}", glob).rstrip("/")
    return glob if has_folder or glob.startswith(("**", "!")) else f"/{glob}"
