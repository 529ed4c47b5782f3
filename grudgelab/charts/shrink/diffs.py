"""What was cut from a text, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter
from typing import Literal

from grudgelab.wording import counted

Change = Literal["same", "cut", "new"]
Piece = tuple[Change, str]

LONGEST_PIECE = 1500
"""Characters. A longer piece loses its middle, and says so."""
_MOST_PAIRS = 4_000_000  # difflib is quadratic at worst
_WORD = re.compile(r"\s+|\w+|.")


def diff(before: str, after: str) -> list[Piece]:
    """The text before is its "same" and "cut" pieces; the text after, its "same" and "new"."""
    pieces = (piece for piece in _by_line(before, after) if piece[1])
    runs = groupby(pieces, itemgetter(0))
    return [(change, abridged("".join(text for _, text in run))) for change, run in runs]


def abridged(text: str) -> str:
    if len(text) <= LONGEST_PIECE:
        return text
    half = LONGEST_PIECE // 2
    left_out = counted(len(text) - 2 * half, "character")
    return f"{text[:half]} [… {left_out} not shown …] {text[-half:]}"


def _by_line(before: str, after: str) -> Iterator[Piece]:
    for same, old, new in _aligned(before.splitlines(True), after.splitlines(True)):
        if same:
            yield "same", old
            continue
        for same_words, cut, added in _aligned(_WORD.findall(old), _WORD.findall(new)):
            yield ("same", cut) if same_words else ("cut", cut)
            yield "new", "" if same_words else added


def _aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, str, str]]:
    if len(old) * len(new) > _MOST_PAIRS:
        yield old == new, "".join(old), "".join(new)
        return
    for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        yield tag == "equal", "".join(old[a:b]), "".join(new[c:d])
