"""Telling code from comments and strings, and speech from quotation.

Each function blanks what it leaves out, so that positions in the text stay valid.
"""

import re
from functools import cache

from grudgelab.predicates.vocabulary import VOCABULARY

_STRINGS = (
    r'"""[\s\S]*?(?:"""|\Z)|' r"'''[\s\S]*?(?:'''|\Z)|"
    r'"(?:[^"\\\n]|\\.)*+"|' r"(?<![&<])'(?:[^'\\\n]|\\.)*+'"
)  # fmt: skip
# An edit can begin inside a block comment, whose lines then show only their leading star.
_BLOCK_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)|^[ \t]*\*(?:[ \t/].*)?$"
_QUOTATION = re.compile(
    r"^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|\Z)|`[^`\n]+`|^[ \t]*>.*"
    r'|"[^"\n]{1,300}"|\u201c[^\u201d\n]{1,300}\u201d',
    re.MULTILINE,
)


def _blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])


@cache
def _lexer(suffix: str) -> re.Pattern[str] | None:
    marker = next((m for m, suffixes in VOCABULARY.comments.items() if suffix in suffixes), None)
    if marker is None:
        return None
    comment, string = f"{re.escape(marker)}.*", _STRINGS
    if marker == "//":
        comment, string = f"{comment}|{_BLOCK_COMMENT}", rf"{string}|`(?:[^`\\]|\\[\s\S])*+`"
    return re.compile(f"(?P<comment>{comment})|{string}", re.MULTILINE)


def code_of(text: str, path: str) -> str:
    lexer = _lexer(path.rpartition(".")[2].lower())
    return lexer.sub(lambda found: _blank(found[0]), text) if lexer else text


def comments_of(text: str, path: str) -> str:
    lexer = _lexer(path.rpartition(".")[2].lower())
    pieces: list[str] = []
    done = 0
    for found in lexer.finditer(text) if lexer else ():
        if found.lastgroup or found[0].startswith('"""'):
            pieces += (_blank(text[done : found.start()]), found[0])
            done = found.end()
    return "".join(pieces)


def own_words(reply: str) -> str:
    """A reply without its code, block quotes and quoted phrases."""
    return _QUOTATION.sub(lambda found: _blank(found[0]), reply)
