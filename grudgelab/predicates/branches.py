"""Which branch the agent is on. A record names the one from before its own line ran."""

from collections.abc import Iterable

from grudgelab.events.model import Outcome, ToolCall
from grudgelab.events.shell import UNKNOWN, Command, ShellLine, branch_entered, read_shell


class Branches:
    def __init__(self) -> None:
        self._entered: str | None = None
        self._recorded: str | None = None
        """What the records said then. Once they say something else, they know better."""

    def at(self, call: ToolCall, line: ShellLine, command: Command) -> str | None:
        """The branch that the agent has switched to when a command starts; UNKNOWN if unsure."""
        entered = _last_entered(line.commands[: line.commands.index(command)])
        if entered is None:
            return self._entered if call.at.branch == self._recorded else None
        return UNKNOWN if call.result.outcome is Outcome.FAILED else entered

    def follow(self, call: ToolCall, text: str) -> None:
        if call.at.branch != self._recorded:
            self._entered, self._recorded = None, call.at.branch
        if "checkout" not in text and "switch" not in text:
            return
        commands = read_shell(text).commands
        if call.result.outcome is Outcome.OK:
            self._entered = _last_entered(commands) or self._entered
        # A line that went wrong may have done so only after its switch, unless that came last.
        elif _last_entered(commands if call.result.outcome is Outcome.UNKNOWN else commands[:-1]):
            self._entered = UNKNOWN


def _last_entered(commands: Iterable[Command]) -> str | None:
    entered = [name for each in commands if each.folder == "" and (name := branch_entered(each))]
    return entered[-1] if entered else None
