"""Forbidden text that a later edit may yet take out, for `unless undone`."""

from msgspec import Struct

from grudgelab.predicates.acts import Act
from grudgelab.predicates.checks import Status
from grudgelab.predicates.conditions import ConditionTest, Hit


class Leftover(Struct):
    act: Act
    hit: Hit
    status: Status
    test: ConditionTest

    def is_in(self, text: str) -> bool:
        """Going by the offending text and the rest of its line."""
        return self.hit.text[self.hit.start :].partition("\n")[0].strip() in text


class Leftovers:
    def __init__(self) -> None:
        self._by_path: dict[str, list[Leftover]] = {}

    def add(self, leftover: Leftover) -> None:
        self._by_path.setdefault(leftover.act.subject, []).append(leftover)

    def follow(self, edit: Act) -> None:
        if not (left := self._by_path.get(edit.subject)):
            return
        if edit.new is None or edit.overwrites:
            # Deleted, rewritten, or changed in a way that we cannot see and so cannot blame.
            left[:] = [leftover for leftover in left if leftover.is_in(edit.new or "")]
            return
        count, old = left[-1].test.occurrences, edit.replaced()
        if len(count(old, edit.subject)) > len(count(edit.new, edit.subject)):
            left[:] = [leftover for leftover in left if not leftover.is_in(old)][: len(left) - 1]

    def take_all(self) -> list[Leftover]:
        by_path, self._by_path = self._by_path, {}
        return [leftover for left in by_path.values() for leftover in left]
