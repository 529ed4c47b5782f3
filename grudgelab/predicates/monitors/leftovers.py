"""Forbidden text that may yet be taken out, for `unless undone`."""

import re
from fnmatch import fnmatchcase

from grudgelab.events.basics import Struct
from grudgelab.events.shell import UNKNOWN, Command
from grudgelab.events.shell.options import analyse
from grudgelab.predicates.acts import Act
from grudgelab.predicates.checks import Status
from grudgelab.predicates.conditions import ConditionTest, Hit

_EVERYTHING = re.compile(r"\.|\./|--all|--update|--hard|-[Au]|-[a-z]*a[a-z]*")


class Leftover(Struct):
    act: Act
    hit: Hit
    status: Status
    test: ConditionTest
    staged: bool = False

    @property
    def text(self) -> str:
        """The offending text and the rest of its line."""
        return self.hit.text[self.hit.start :].partition("\n")[0].strip()

    def is_in(self, text: str) -> bool:
        return self.text in text

    def is_gone(self) -> bool:
        """Known to be out of the file, although no event took it out."""
        return False


class Leftovers:
    def __init__(self) -> None:
        self._by_path: dict[str, list[Leftover]] = {}

    def add(self, leftover: Leftover) -> None:
        self._by_path.setdefault(leftover.act.subject, []).append(leftover)

    def all(self) -> list[Leftover]:
        return [leftover for left in self._by_path.values() for leftover in left]

    def follow(self, edit: Act) -> None:
        if edit.command and edit.new is None:
            # Deleted, or changed in a way that we cannot see and so cannot blame.
            self.delete(edit.subject)
        elif left := self._by_path.get(edit.subject):
            new, count = edit.new or "", left[-1].test.occurrences
            if edit.overwrites:
                left[:] = [leftover for leftover in left if leftover.is_in(new)]
            else:
                old = edit.replaced()
                removed = len(count(old, edit.subject)) - len(count(new, edit.subject))
                left.sort(key=lambda leftover: not leftover.is_in(old) or leftover.is_in(new))
                del left[: max(removed, 0)]

    def delete(self, operand: str) -> None:
        for path in [path for path in self._by_path if is_named(path, operand)]:
            del self._by_path[path]

    def revert(self, command: Command) -> None:
        call = analyse(command.program, command.args)
        if call.has("--staged") and not call.has("--worktree"):
            return  # Only the index changes.
        for path in self._covered_by(command):
            del self._by_path[path]

    def stage(self, command: Command) -> None:
        for path in self._covered_by(command):
            for leftover in self._by_path[path]:
                leftover.staged = True

    def take(self, *, only_staged: bool) -> list[Leftover]:
        taken: list[Leftover] = []
        for left in self._by_path.values():
            taken += [leftover for leftover in left if leftover.staged or not only_staged]
            left[:] = [leftover for leftover in left if only_staged and not leftover.staged]
        return taken

    def _covered_by(self, command: Command) -> list[str]:
        if any(map(_EVERYTHING.fullmatch, command.args)):
            return list(self._by_path)
        names = [f"*/{word.removeprefix('./').strip('/')}" for word in command.args[1:]]
        return [path for path in self._by_path if any(is_named(path, name) for name in names)]


def is_named(path: str, operand: str) -> bool:
    """A shell operand may be the file, a folder above it or a glob."""
    pattern = operand.replace("[", "[[]").replace(UNKNOWN, "*")
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
