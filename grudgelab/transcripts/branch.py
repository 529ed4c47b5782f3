"""The git branch of each call, for agents that record it once or never."""

import re

from msgspec.structs import replace

from grudgelab.events.model import ToolCall

_COMMITTED = re.compile(r"^(?:Output: )?\[(\S+)(?: \(root-commit\))? [0-9a-f]{7,40}\] ", re.M)
_ELSEWHERE = re.compile(r"\b(?:cd|pushd)\s|\s-C\s|--git-dir")


class KnownBranch:
    """A stale branch could accuse falsely, so it is forgotten as soon as it may have changed."""

    def __init__(self) -> None:
        self._folder: str | None = None
        self._name: str | None = None

    def learn(self, folder: str | None, name: str | None) -> None:
        self._folder, self._name = folder, name

    def forget(self) -> None:
        self._name = None

    def stamp(self, call: ToolCall) -> None:
        if self._name and call.at.cwd == self._folder:
            call.at = replace(call.at, branch=self._name)
            if call.command and _moves_unseen(call.command):
                self.forget()
        else:
            self.forget()

    def read_output(self, call: ToolCall, output: str) -> None:
        """A commit prints the branch that it went to."""
        command = call.command or ""
        if "commit" not in command or _ELSEWHERE.search(command):
            return
        names = set(_COMMITTED.findall(output))
        if len(names) == 1 and "checkout" not in command and "switch" not in command:
            self.learn(call.at.cwd, names.pop())
            self.stamp(call)


def _moves_unseen(command: str) -> bool:
    """The evaluator follows only a switch, and only one made in the line's own folder."""
    if "checkout" in command or "switch" in command:
        return bool(_ELSEWHERE.search(command))
    return "branch -m" in command or "branch -M" in command or "branch --move" in command
