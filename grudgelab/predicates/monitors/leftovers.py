"""Forbidden text that may yet be taken out, for `unless undone`."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from grudgelab.events.basics import Struct
from grudgelab.events.paths import resolve
from grudgelab.events.shell import UNKNOWN, Command
from grudgelab.events.shell.options import analyse
from grudgelab.predicates.acts import Act
from grudgelab.predicates.checks import BROKEN, UNCLEAR, Status
from grudgelab.predicates.conditions import ConditionTest, Hit

_EVERYTHING = re.compile(r"\.|\./|--all|--update|--hard|-[Au]|-[a-z]*a[a-z]*")


class Leftover(Struct):
    act: Act
    hit: Hit
    status: Status
    """Unclear while it may be in a stash."""
    test: ConditionTest
    staged: bool = False
    may_have_moved: bool = False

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

    def revert(self, command: Command, cwd: str | None) -> None:
        call = analyse(command.program, command.args)
        if call.has("--staged") and not call.has("--worktree"):
            return  # Only the index changes.
        for path in self._covered_by(command.args[1:], command, cwd):
            del self._by_path[path]

    def put_away(self, command: Command, cwd: str | None) -> list[Leftover]:
        """Follow `git stash` or `git clean`, and give the leftovers that can no longer be followed.

        What either takes depends on which files git tracks, and the transcript does not show that.
        """
        call = analyse(command.program, command.args)
        action = call.subcommands[-1]
        operands = () if "save" in command.args else call.operands  # Those are a message.
        paths = self._covered_by(operands or ["."], command, cwd)
        if action == "clean":
            return [leftover for path in paths for leftover in self._by_path.pop(path)]
        stashed = [leftover for leftover in self.all() if leftover.status is UNCLEAR]
        if action in ("pop", "apply") and operands in ((), ("stash@{0}",)):
            for leftover in stashed:
                leftover.status = BROKEN
            return []
        for left in self._by_path.values():  # Only the latest stash is followed.
            left[:] = [leftover for leftover in left if leftover.status is not UNCLEAR]
        for path in paths if action in ("stash", "push") else ():
            for leftover in self._by_path[path]:
                leftover.status = UNCLEAR if leftover.status is BROKEN else leftover.status
        return stashed

    def stage(self, command: Command, cwd: str | None) -> None:
        for path in self._covered_by(command.args[1:], command, cwd):
            for leftover in self._by_path[path]:
                leftover.staged = True

    def take(self, *, only_staged: bool) -> list[Leftover]:
        taken: list[Leftover] = []
        for left in self._by_path.values():
            taken += [leftover for leftover in left if leftover.staged or not only_staged]
            left[:] = [leftover for leftover in left if only_staged and not leftover.staged]
        return taken

    def _covered_by(self, words: Sequence[str], command: Command, cwd: str | None) -> list[str]:
        if any(map(_EVERYTHING.fullmatch, words)):
            return list(self._by_path)
        folder = resolve(UNKNOWN if command.folder is None else command.folder, cwd or UNKNOWN)
        names = [
            resolve(word, folder) if ".." in word else f"*/{word.removeprefix('./').strip('/')}"
            for word in words
        ]
        return [path for path in self._by_path if any(is_named(path, name) for name in names)]


def is_named(path: str, operand: str) -> bool:
    """A shell operand may be the file, a folder above it or a glob."""
    pattern = operand.replace("[", "[[]").replace(UNKNOWN, "*")
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
