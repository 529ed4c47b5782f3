"""Telling code from comments and strings, and speech from quotation.

Each function blanks what it leaves out, so that positions in the text stay valid.
"""

import re
from functools import cache

from grudgelab.predicates.vocabulary import VOCABULARY

# Every alternative starts with a plain character, which lets `re` skip ahead to it.
_STRINGS = (
    r'"""[\s\S]*?(?:"""|\Z)|' r"'''[\s\S]*?(?:'''|\Z)|"
    r'"(?:[^"\\\n]++|\\.)*+"|' r"'(?<![&<]')(?:[^'\\\n]++|\\.)*+'"
)  # fmt: skip
# An edit can begin inside a block comment, whose lines then show only their leading star.
_BLOCK_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)|\n[ \t]*+\*(?:[ \t/].*)?$"
_QUOTATION = re.compile(
    r"\n[ \t]*+(```|~~~).*+\n?(?:.*+\n)*?(?:[ \t]*+\1|.*+\Z)|\n[ \t]*+>.*|`[^`\n]++`"
    r'|"[^"\n]{1,300}+"|\u201c[^\u201d\n]{1,300}+\u201d'
)
_RUST_TEST = re.compile(r"#\[(?:cfg\(test\)|(?:\w+::)?test\b)|\bmod tests?\b")
_RUST_ITEM = re.compile(
    r"^(?:impl|(?:async )?fn)\b|\bpub(?:\(\w+\))? (?:async )?fn\b|\bself\b", re.M
)


def _blank(text: str) -> str:
    if "\n" not in text:
        return " " * len(text)
    return "\n".join([" " * len(line) for line in text.split("\n")])


@cache
def _lexer(suffix: str) -> re.Pattern[str] | None:
    marker = next((m for m, suffixes in VOCABULARY.comments.items() if suffix in suffixes), None)
    if marker is None:
        return None
    comment, string = f"{re.escape(marker)}.*", _STRINGS
    if marker == "//":
        comment, string = f"{comment}|{_BLOCK_COMMENT}", rf"{string}|`(?:[^`\\]++|\\[\s\S])*+`"
    return re.compile(f"{comment}|{string}", re.MULTILINE)


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: _blank(found[0]), f"\n{text}")[1:]


def code_of(text: str, path: str) -> str:
    lexer = _lexer(path.rpartition(".")[2].lower())
    return _without(lexer, text) if lexer else text


def comments_of(text: str, path: str) -> str:
    lexer, text = _lexer(path.rpartition(".")[2].lower()), f"\n{text}"
    pieces: list[str] = []
    done = 0
    for found in lexer.finditer(text) if lexer else ():
        if _is_comment(found[0]):
            pieces += (_blank(text[done : found.start()]), found[0])
            done = found.end()
    return "".join(pieces)[1:]


def uncommented(text: str, path: str) -> str:
    """The code with its strings."""
    lexer = _lexer(path.rpartition(".")[2].lower())
    if lexer is None:
        return text
    return lexer.sub(lambda it: _blank(it[0]) if _is_comment(it[0]) else it[0], f"\n{text}")[1:]


def _is_comment(lexeme: str) -> bool:
    return lexeme[0] not in "\"'`" or lexeme.startswith('"""')


def in_rust_tests(fragment: str, position: int) -> bool | None:
    """Rust keeps tests in a module of the source file. None if the fragment does not tell."""
    before = fragment[:position]
    if _RUST_TEST.search(before):
        return True
    if _RUST_ITEM.search(before):
        return False
    line = before.rpartition("\n")[2]
    # The body of a test function is two levels deep.
    return None if "assert" in fragment or line.startswith((" " * 8, "\t\t")) else False


def own_words(reply: str) -> str:
    """A reply without its code, block quotes and quoted phrases."""
    return _without(_QUOTATION, reply)
