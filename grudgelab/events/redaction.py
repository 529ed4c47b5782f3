"""Finding secrets in text and replacing them. Everything shown or stored passes through here."""

import re
from collections.abc import Iterator
from functools import cache

from grudgelab.events.secret_shapes import ANY_NAME, NAMED, OTHERS, TOKENS

MASK = "[redacted]"

_LONG_RUN = b"w" * 15
_ESCAPE = r'\\[nrt"\\]'
_UNESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"', "\\\\": "\\"}
_AS_RUNS = re.sub(rb"[\w\x80-\xff-]", b"w", bytes(range(256)))


@cache
def _by_hint(with_tokens: bool) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for hints, pattern in OTHERS + TOKENS if with_tokens else OTHERS:
        for hint in hints:
            found.setdefault(hint, []).append(pattern)
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.removeprefix("(?i)"))


def compile_all() -> None:
    """Do now what would be done as each kind of secret first comes up."""
    for pattern in (_ESCAPE, ANY_NAME, *NAMED, *(pattern for _, pattern in OTHERS + TOKENS)):
        _compiled(pattern)
    scrub("name@example.com")


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    yield from _shaped_spans(text)
    if "\\" in text:
        yield from _escaped_spans(text)
    if "@" in text:
        yield from address_spans(text)


def _escaped_spans(text: str) -> Iterator[tuple[int, int]]:
    r"""In JSON or `printf`, the letter of a `\n` passes for the start of the word after it."""
    plain, count = _compiled(_ESCAPE).subn(lambda found: _UNESCAPED[found[0]], text)
    if count and (spans := list(_shaped_spans(plain))):
        from bisect import bisect_left  # A hook seldom gets here.

        escapes = [found.start() - n for n, found in enumerate(_compiled(_ESCAPE).finditer(text))]
        for start, end in spans:
            yield start + bisect_left(escapes, start), end + bisect_left(escapes, end)


def _shaped_spans(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.replace("\u0130", "I").lower()  # The one letter whose lower case is longer.
    runs = text.encode("utf-8", "surrogatepass").translate(_AS_RUNS)
    by_hint = _by_hint(runs.find(_LONG_RUN) >= 0)
    patterns = {pattern for hint in by_hint if hint in lowered for pattern in by_hint[hint]}
    if _compiled(ANY_NAME).search(lowered):
        patterns.update(NAMED)
    for pattern in patterns:
        # Searching lower-case text is several times faster than ignoring case.
        subject = lowered if pattern.startswith("(?i)") else text
        for found in _compiled(pattern).finditer(subject):
            yield found.span(found.lastindex or 0)


def address_spans(text: str) -> Iterator[tuple[int, int]]:
    for host in _compiled(r"@(?:[A-Za-z][\w-]*\.)+[A-Za-z]{2,}\b").finditer(text):
        before = text[max(host.start() - 64, 0) : host.start()]
        name = _compiled(r"[\w.+-]+").match(before[::-1])
        if name and name[0][::-1] not in ("git", "noreply", "no-reply"):
            yield host.start() - name.end(), host.end()


def scrub_marked(text: str, start: int, end: int) -> tuple[str, int, int]:
    """Scrub the text, and move a marked range along with it."""
    pieces: list[str] = []
    done = length = 0
    new_start, new_end = start, end
    for first, last in sorted(secret_spans(text)):
        if first >= done:
            pieces += (text[done:first], MASK)
            length += first - done + len(MASK)
        done = max(done, last)
        if first < start:
            new_start = length + start - done if start >= done else length - len(MASK)
        if first < end:
            new_end = length + max(end - done, 0)
    return "".join(pieces) + text[done:], new_start, new_end


def scrub(text: str) -> str:
    return scrub_marked(text, 0, 0)[0]
