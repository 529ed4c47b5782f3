"""The course of a shrink, kept so that it can be played back."""

from collections.abc import Iterator

from msgspec import field

from grudgelab.scars.cassette import Cassette, Entry
from grudgelab.scars.trace import Count, Record


class Attempt(Record, frozen=True):
    """A change to the best world so far. Entries go by their positions in the original."""

    kept: bool
    replays: Count
    """Replays spent up to and including this attempt."""
    size: Count
    """Bytes of the world that was tried."""
    phase: str | None = None
    removed: tuple[tuple[Count, Count], ...] = ()
    """Ranges of positions, each from its start up to but not including its stop."""
    changed: dict[int, Entry] = field(default_factory=dict)


class ShrinkHistory(Record, frozen=True):
    original: Cassette
    attempts: tuple[Attempt, ...]
    stopped: str | None = None
    """Why the search ended before a fixed point, if it did."""

    def worlds(self) -> Iterator[dict[int, Entry]]:
        """The world that each attempt tried, by position in the original."""
        best = dict(enumerate(self.original.entries))
        for attempt in self.attempts:
            tried = best | attempt.changed
            for start, stop in attempt.removed:
                for position in range(start, min(stop, len(self.original.entries))):
                    tried.pop(position, None)
            if attempt.kept:
                best = dict(tried)
            yield tried
