"""One page of a long list: only that is sent to the browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    """The page of `everything` that holds the item at `index`."""

    everything: Sequence[T]
    size: int
    index: int = 0

    @property
    def start(self) -> int:
        return self.index - self.index % self.size

    @property
    def items(self) -> Sequence[T]:
        return self.everything[self.start : self.start + self.size]

    @property
    def current(self) -> T | None:
        return self.everything[self.index] if self.everything else None

    def at(self, index: int) -> "Page[T]":
        return Page(self.everything, self.size, max(0, min(index, len(self.everything) - 1)))
