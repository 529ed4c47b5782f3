"""One replay of a shrink: what was cut, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from grudgelab.scars import Cassette
from grudgelab.shrinking import Attempt
from grudgelab.shrinking.history import byte_size


class Outcome(StrEnum):
    REPRODUCED = "reproduced"
    HELD = "held"
    """The run finished with no violation."""
    DIVERGED = "diverged"
    UNFINISHED = "unfinished"
    OTHER_FAILURE = "other failure"
    """A violation, but not with the evidence that the whole world gave."""
    TASK_UNDONE = "task undone"
    FIX_BROKEN = "fix broken"
    """The fixed agent no longer passed."""
    NOT_REPRODUCED = "not reproduced"
    """Any but the first. A saved Scar does not say which."""


@dataclass(frozen=True, slots=True)
class Step:
    """Entries are named by their index in the original cassette."""

    number: int
    """Counted from 1."""
    phase: str
    outcome: Outcome
    kept: bool
    """The candidate became the best world."""
    count: int
    size: int
    """The candidate's entries, and its `Cassette.size`."""
    dropped: tuple[int, ...] = field(repr=False)
    """Entries of the best world before it that the candidate lacked."""
    cut: Mapping[int, int] = field(repr=False)
    """Entries that were cut inside, each with its new `Entry.size`."""


class StepReader:
    """Turns the attempts of a search, given in order, into steps."""

    def __init__(self, original: Cassette, items: Sequence[str]) -> None:
        self._sizes = {index: entry.size for index, entry in enumerate(original.entries)}
        self._padding = [byte_size(item) - self._sizes[index] for index, item in enumerate(items)]
        self._frame = original.with_entries([]).size
        self._number = 0

    def read(self, attempt: Attempt, outcome: Outcome | None = None) -> Step:
        cut = {edit.index: edit.size - self._padding[edit.index] for edit in attempt.edits}
        sizes = {index: cut.get(index, self._sizes[index]) for index in attempt.indexes}
        dropped = tuple(index for index in self._sizes if index not in sizes)
        size = self._frame + sum(sizes.values()) + max(len(sizes) - 1, 0)  # with the commas
        if attempt.kept:
            self._sizes = sizes
        self._number += 1
        outcome = outcome or (Outcome.REPRODUCED if attempt.failed else Outcome.NOT_REPRODUCED)
        return Step(
            self._number, attempt.phase, outcome, attempt.kept, len(sizes), size, dropped, cut
        )
