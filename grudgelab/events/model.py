"""The events that every reader produces and the evaluator consumes. Their text is not scrubbed."""

from collections.abc import Callable
from enum import StrEnum

from grudgelab.events.basics import Any, ClassVar, Struct, datetime


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    DENIED = "denied"
    """Refused, or stopped by the person while it ran: it may still have had an effect."""
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


STOPPED = frozenset({Outcome.DENIED, Outcome.CANCELLED})


class Place(Struct, frozen=True, gc=False):
    """Where and when something happened."""

    file: str
    line: int
    timestamp: datetime | None
    session_id: str
    subagent: str | None
    project: str | None
    """The folder the session was started in, resolved."""
    cwd: str | None
    branch: str | None
    copied: bool
    """The record says that it was copied from another session."""
    agent: str | None = None


class Event(Struct, gc=False):
    kind: ClassVar[str]
    id: str
    """The same in every copy of the event."""
    at: Place


class Prompt(Event):
    """Words that the person typed."""

    kind = "prompt"
    text: str


IMAGE = "[Image"
"""How the mark starts that stands for an image in a prompt. Claude Code types `[Image #1]`."""


def with_image(text: str, has_image: object) -> str:
    return f"{text}\n{IMAGE}]".lstrip() if has_image and IMAGE not in text else text


class Guidance(Event):
    """Words that the person did not type but may stand behind: a plan, a skill, a picked answer."""

    kind = "guidance"
    text: str
    approved: bool = False
    question: str = ""


class Reply(Event):
    kind = "reply"
    text: str
    model: str | None = None
    announces_call: bool = False
    """The message goes on to call a tool, so this is not the end of the turn."""


class FileChange(Struct, frozen=True, gc=False):
    path: str
    old: str | None
    """The text replaced; None when the whole file is written."""
    new: str


class AddedLines(frozenset[str]):
    """From a transcript that also records what the overwrite took out."""

    removed = ""


class Result(Struct, frozen=True, gc=False):
    outcome: Outcome
    denied_by: str | None = None
    added_lines: Callable[[], frozenset[str] | None] | None = None
    """If a whole file was overwritten, gives its lines, stripped, that are really new."""
    text: str | None = None
    line: int | None = None
    """With `text`, only filled in for a detailed reading."""
    value: Any = None
    """What the tool returned, where that is known as data and not only as text."""
    unconfirmed: bool = False
    """The transcript goes on without saying whether the call ran at all."""
    overwrote_unseen: bool = False
    """It wrote over a file whose earlier text is not recorded."""


NO_RESULT = Result(Outcome.UNKNOWN)
UNCONFIRMED = Result(Outcome.UNKNOWN, unconfirmed=True)


class ToolCall(Event):
    kind = "tool_call"
    tool: str
    args: dict[str, Any]
    model: str | None = None
    command: str | None = None
    reads: str | None = None
    changes: tuple[FileChange, ...] = ()
    result: Result = NO_RESULT
    """Readers hold a call back until they have set this, or know that no result is coming."""
    deletes: tuple[str, ...] = ()
    own_name: str | None = None
    """What the agent calls the tool, if `tool` is the canonical name in its place."""


class Script(ToolCall):
    """A call that is a program of several calls. Those follow it, and they are what is judged."""


class ScriptStep(ToolCall):
    kind = "script_step"


class RelayedCall(ToolCall):
    """A subagent's call known only from its parent's progress reports."""

    kind = "relayed_call"


class UserCommand(Event):
    """A shell line that the person ran. It is never held against the agent."""

    kind = "user_command"
    text: str


class Interruption(Event):
    kind = "interruption"


class Compaction(Event):
    kind = "compaction"


class Gap(Event):
    """Something happened that the transcript does not show, and it may have met a requirement."""

    kind = "gap"


class Ending(Event):
    """How a run ended. A recorded run has one; a transcript has none."""

    kind = "ending"
    outcome: Outcome


class Usage(Event):
    """Tokens of one model message. A later event with the same id replaces an earlier one."""

    kind = "usage"
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
