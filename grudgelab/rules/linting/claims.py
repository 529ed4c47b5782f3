"""Whether a mention says that a path exists. Most text with a slash in it says no such thing."""

import posixpath
import re
from pathlib import Path

from grudgelab.rules.linting.mentions import Form, Mention
from grudgelab.rules.wordlists import word_patterns

CUES = word_patterns(Path(__file__).with_name("cues.toml"))

_LONGEST_PATH = 300
_INTRODUCING = ("example", "introducing")
_POSITION = re.compile(r"(?:#|\?|::|(?<=\w):(?=\w)).*")
_GLOB_TAIL = re.compile(r"(?<=/)\*[^<{]*")
_PATH = re.compile(r"(?:~?/)?(?:(?:[\w.+-]+|\(\w+\))(?:/|$))+")
_OTHER_PATHS = re.compile(r"`[^`]*`|\S*\w[/_]\S+|\]\([^)]*\)")


def path_in(mention: Mention) -> str | None:
    """The path as it would be looked up, if the text has the shape of one."""
    text = mention.text.removeprefix("mdc:")
    if mention.form is Form.PROSE and re.match(r"@[\w.]", text):
        text = text[1:]
    if len(text) > _LONGEST_PATH or "..." in text or re.match(r"[a-zA-Z]+:", text):
        return None
    if is_file(text):  # Backslashes also part the names of a PHP namespace.
        text = text.replace("\\", "/")
    path = _GLOB_TAIL.sub("", _POSITION.sub("", text))
    if not (_PATH.fullmatch(path) and re.search(r"[^\W\d]", path)):
        return None
    suffix = posixpath.splitext(path)[1]
    if suffix and not is_file(path) and mention.form is not Form.LINK:
        return None
    return path


def is_file(path: str) -> bool:
    suffix = posixpath.splitext(path)[1][1:]
    return suffix.islower() and CUES["written"].fullmatch(suffix) is not None


def is_claimed(mention: Mention, path: str) -> bool:
    if CUES["placeholder"].search(path) or CUES["transient"].search(path):
        return False
    before, after, above = map(_words, (mention.before, mention.after.lstrip("`"), mention.above))
    if CUES["example"].search(before):
        return False
    if mention.form is Form.LINK:
        return not CUES["unreal"].search(f"{before} {after}")
    return not (
        CUES["unreal"].search(f"{above} \n {before} \n {after}")
        or CUES["leading"].search(before)
        or any(CUES[cue].search(_introduction(mention, above, after)) for cue in _INTRODUCING)
    )


def _introduction(mention: Mention, above: str, after: str) -> str:
    """In a drawing, an entry's comment says what it is."""
    return f"{above} \n {after}" if mention.form is Form.DIAGRAM else above


def is_pointed_at(mention: Mention) -> bool:
    """Whether the reader is sent to it, which marks as a path what otherwise might be none."""
    if mention.form is Form.COMMAND:
        return bool(CUES["running"].search(mention.before)) or (
            mention.text.startswith("./") and not mention.before.rpartition("`")[2].strip("$ ")
        )
    return mention.form is Form.LINK or bool(CUES["pointing"].search(mention.before))


def heads_an_entry(mention: Mention) -> bool:
    return mention.form is Form.SPAN and not mention.before.strip("`*_ \n")


def _words(text: str) -> str:
    """A word inside another path or code span says nothing about this one."""
    bare = _OTHER_PATHS.sub("…", text.replace("`.gitignore`", "gitignore"))
    return re.sub(r"\s+", " ", bare)
