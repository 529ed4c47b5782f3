"""What a shrink tried and what it ended with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

World = Mapping[int, str]
"""The items that are left, in order, each under its position in the input."""

Ending = Literal["finished", "budget", "interrupted"]


def byte_size(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def mask_of(indexes: Iterable[int], count: int) -> str:
    """Four items to a hex digit, so that thousands of attempts stay small and fit in JSON."""
    bits = bytearray(b"0" * (count + 1))
    for index in indexes:
        bits[count - index] = ord("1")
    return f"{int(bits, 2):x}"


@dataclass(frozen=True, slots=True)
class Edit:
    """How an item of a candidate differs from the best world before it."""

    index: int
    size: int
    text: str | None
    """Recorded only when the candidate was kept."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """One call of the test."""

    phase: str
    failed: bool
    """The failure showed."""
    kept: bool
    """The candidate became the best world."""
    mask: str
    """A hexadecimal number whose bit i is set if item i was in the candidate."""
    edits: tuple[Edit, ...]
    count: int
    size: int
    """The candidate's items, and their UTF-8 bytes."""
    why: str | None = None
    """Why the failure did not show, if the test can say."""

    @property
    def indexes(self) -> list[int]:
        bits = f"{int(self.mask, 16):b}"
        return [index for index, bit in enumerate(reversed(bits)) if bit == "1"]


@dataclass(frozen=True)
class Shrunk:
    """The smallest world that was seen to fail, and the way there."""

    items: list[str]
    indexes: list[int]
    """Where each of `items` was in the input."""
    ending: Ending
    original: tuple[str, ...] = field(repr=False)
    history: tuple[Attempt, ...] = field(repr=False)

    @property
    def calls(self) -> int:
        return len(self.history)

    @property
    def size(self) -> int:
        return sum(map(byte_size, self.items))

    def best_after(self, calls: int) -> World:
        """The best world once that many calls had been made."""
        kept = [attempt for attempt in self.history[:calls] if attempt.kept]
        edited: dict[int, str] = {}
        for attempt in kept:
            present = int(attempt.mask, 16)
            edited = {index: text for index, text in edited.items() if present >> index & 1}
            edited.update((edit.index, edit.text or "") for edit in attempt.edits)
        indexes = kept[-1].indexes if kept else range(len(self.original))
        return {index: edited.get(index, self.original[index]) for index in indexes}
