"""What a code span is: a command, a flag, a path, a tool or a piece of code."""

import re

from grudgelab.rules.compiler.errors import UnclearError
from grudgelab.rules.compiler.knowledge import constructs, identifiers, languages, libraries, tools
from grudgelab.rules.compiler.spans import code_name
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import starts_with

FILE_VERBS = ("edit", "delete", "read", "stage", "create")
SPEECH_VERBS = ("say", "greet", "close")

_FLAG = re.compile(r"--?[A-Za-z][\w-]*(?:[= ][\w.-]+)?")
_COMMAND = re.compile(
    r"(?:\./[A-Z]|(?:\.{0,2}/|\.)?[a-z])[\w./-]*"
    r"(?: (?:[\w./:=@~*+,%^-]+|<[a-z][\w.-]*>(?:\.\w+)?))*"
)
_PATH = re.compile(r"(?:[A-Z]:(?=/))?(?:[\w.*/~@{},\[\]-]|<[\w-]+>(?=[/.\w-])|(?<=/)<[\w-]+>)+")
# Without a drive, a dot, a closing backslash or an extension, it may be a namespace or a regex.
_WINDOWS_PATH = re.compile(
    r"(?:[A-Za-z]:|\.\.?)[\\/][\w.*\\/-]*|(?:[\w.*-]+\\)+(?:[\w*-][\w.*-]*\.\w+)?"
)
_DECORATION = re.compile(
    r"""(?: (?:-m )?["'][^"']*["']| \.\.\.| \[[^]]*\]| \{\w+\}| <[^<>]* [^<>]*>|(?<=>)\.\.\.)+$"""
)
_CSS_CLASS = re.compile(
    r"(?:(?:text|bg|border|font|rounded|shadow|space|gap|[pm][xytblr]?|[wh])-[\w*/-]+ ?)+"
)
_TASK = re.compile(r"[a-z][\w-]*(?::[a-z][\w-]*)+")
_CODE = re.compile(
    r"\w(?:\.|::|_)\w|\w[(!]|^[@#!.]|^//|^[a-z]+[A-Z]|^[A-Z][a-z]+[A-Z]|:$|^node:"
    r"|^[a-z]+=(?:True|False)$|^<(?:img|a|button|input|select|form|table|[A-Z]\w+) ?/?>$"
)
_MEMBER = re.compile(r"[A-Z][a-z]\w+(?:\.[A-Z][a-z]\w+)+")
_IMPORTED_MEMBER = re.compile(r"[A-Z]\w+\.[a-z]+[A-Z]\w*")
_BARE_CALL = re.compile(r"[\w.]+\(\)|[a-z]+\.[A-Z][a-z]\w+")
_SCOPED_PACKAGE = re.compile(r"@[a-z][\w-]*/[a-z][\w/-]*")
GO_MODULE = re.compile(r"(?:github\.com|golang\.org|gopkg\.in|go\.uber\.org)/[\w./-]+")


def is_known_code(text: str) -> bool:
    name = code_name(text)
    return text in constructs() or name in identifiers() or name.removesuffix("()") in identifiers()


def with_slashes(text: str) -> str:
    """A Windows path as the audit spells it. Other text is left alone."""
    if not _WINDOWS_PATH.fullmatch(text):
        return text
    return (text[0].upper() + text[1:] if text[1] == ":" else text).replace("\\", "/")


def is_path(text: str) -> bool:
    known, text = languages(), with_slashes(text)
    if not _PATH.fullmatch(text) or is_known_code(text) or text.startswith(("@", "//")):
        return False
    return (
        "/" in text
        or text in known.file_names
        or (text.startswith((".", "*.")) and len(text) > 1)
        or ("." in text and text.rpartition(".")[2] in known.extensions)
        or (text.endswith(".*") and "_" in text)
    )


def is_suffix(text: str) -> bool:
    """`.yml` and `.d.ts`, but not `.eslintrc.json`."""
    known = languages()
    start, *parts = text.split(".")
    if start or not parts or parts[-1] not in known.extensions:
        return False
    return all(each in known.infixes or each in known.extensions for each in parts)


def is_command(text: str) -> bool:
    """Whether it is a command whatever the words around it."""
    program, *rest = text.split() or [""]
    is_script = program.startswith(("./", "bin/", "vendor/bin/")) and not program.endswith("/")
    if program in tools().programs or is_script or _is_task(text):
        return True
    telling = any(word in tools().subcommands or _FLAG.fullmatch(word) for word in rest)
    return telling and bool(_COMMAND.fullmatch(text))


def _is_task(text: str) -> bool:
    """`db:push`, which some task runner runs."""
    return bool(_TASK.fullmatch(text)) and not text.startswith(("node:", "bun:", "npm:", "jsr:"))


def sort_of(thing: Thing, verb: str | None) -> str | None:
    """Command, flag, path, tool, code, module, branch, text or a mere name. None if unsure."""
    text, noun = thing.token.text, thing.noun
    if thing.token["literal"] == "quote" and noun == "code":
        return "code"
    if thing.token["literal"] == "quote" and (
        verb in (*SPEECH_VERBS, "write") or noun == "text" or not is_command(text)
    ):
        return "path" if verb in FILE_VERBS and is_path(text) else "text"
    if verb in SPEECH_VERBS or (noun == "branch" and not is_known_code(text)):
        return noun if noun == "branch" else "text"
    is_tool = noun == "tool" and re.fullmatch(r"(?:[A-Z][a-z]+){2,}", text)
    if is_tool or text in tools().agent_tools or text.startswith("mcp__"):
        return "tool"
    if _FLAG.fullmatch(text):
        return "flag"
    if verb == "run":
        return "command" if _can_run(without_decoration(text)) else None
    is_library = text in libraries() or GO_MODULE.fullmatch(text) or _SCOPED_PACKAGE.fullmatch(text)
    if (
        (verb == "import" and not _IMPORTED_MEMBER.fullmatch(text))
        or is_library
        or (noun == "module" and not is_known_code(text))
    ):
        return "module"
    return _sort_by_looks(thing, verb)


def _sort_by_looks(thing: Thing, verb: str | None) -> str | None:
    text, noun = thing.token.text, thing.noun
    if is_known_code(text):
        return "code"
    is_place = noun == "path" or (
        thing.preposition == "in" and verb in FILE_VERBS and text.isalpha()
    )
    if (is_place and _PATH.fullmatch(text)) or (verb in FILE_VERBS and is_path(text)):
        return "path"
    if noun != "code" and (is_command(text) or (noun == "command" and _COMMAND.fullmatch(text))):
        return "command"
    may_be_member = text.rpartition(".")[2] in languages().member_like and re.fullmatch(
        r"\w+\.\w+", text
    )
    if is_path(text) and not (may_be_member and verb in ("use", "write", None)):
        return "path"
    marked = thing.token["literal"] == "code"
    if (marked and (noun == "code" or _CODE.search(text))) or _MEMBER.fullmatch(text):
        return "code"
    if _BARE_CALL.fullmatch(text) or (marked and _CSS_CLASS.fullmatch(text)):
        return "code"
    first, *rest = text.split() or [""]
    if (
        marked
        and verb == "use"
        and rest
        and _COMMAND.fullmatch(text)
        and first not in languages().statements
    ):
        return "command"
    if marked and noun in ("text", "line"):
        return "text"
    if marked and (text in languages().keyword or not _COMMAND.fullmatch(text)):
        return "code"
    return "text" if marked and verb == "write" else "name" if marked and _is_name(text) else None


def _is_name(text: str) -> bool:
    """A word in backticks that we do not know is a program or a library."""
    return (
        bool(re.fullmatch(r"[a-z][a-z\d]{3,}(?:-[a-z\d]+)*", text))
        and text not in languages().statements | languages().source_folders
    )


def command_pattern(text: str) -> str:
    pattern = without_decoration(text)
    if not is_plain_command(pattern) or (
        "<" in text and text.partition(" <")[0] in tools().operand_decides
    ):
        raise UnclearError(f"`{text[:60]}` is not one plain command")
    # The star of `git add *` is the shell's, not a pattern's "any word".
    return " ".join("'*'" if word == "*" else word for word in pattern.split())


def without_decoration(text: str) -> str:
    """Drop what only shows how a command is typed: `CI=1 git commit -m "..." [files]`."""
    text = re.sub(r"^(?:cd \S+ && |[A-Z_]+=\S+ )+(?=[a-z.])", "", text)
    return _DECORATION.sub("", text)


def is_plain_command(text: str) -> bool:
    """One command with no quoting, pipe or redirection, and not a word of the shell's own."""
    return bool(_COMMAND.fullmatch(text)) and text.partition(" ")[0] not in tools().shell_words


def duty_pattern(text: str) -> str:
    """A required command, less the paths and verbosity that may differ between two honest runs."""
    words = command_pattern(text).split()
    while len(words) > 1 and _may_differ(words[-1], words[-2]):
        words.pop()
    return " ".join(words)


def _may_differ(last: str, before: str) -> bool:
    cosmetic = tools().cosmetic_flags
    if last in cosmetic:
        return True
    is_value = before.startswith("-") and before not in cosmetic
    is_folder = (
        last in (".", "./...", "src", "tests")
        or last.endswith("/")
        or last.startswith("<")
        or last.isupper()
        or "path/to/" in last
        or "*" in last
    )
    return is_folder and not is_value


def _can_run(text: str) -> bool:
    program = text.partition(" ")[0]
    suffix = program.rpartition(".")[2] if "." in program else ""
    is_slash_command = program.rfind("/") == 0
    is_data = (
        is_slash_command
        or program.endswith("/")
        or suffix in languages().extensions - {"sh", "py", "js", "rb"}
    )
    return is_command(text) or (bool(_COMMAND.fullmatch(text)) and not is_data)


def unversioned(command: str) -> str:
    """The pattern `pip install` covers `pip3 install`."""
    return re.sub(r"^(pip|python)[\d.]+(?= |$)", r"\1", command)


def is_incidental(command: str) -> bool:
    return "&&" not in command and any(starts_with(command, each) for each in tools().incidental)
