"""OpenCode's sessions, messages and parts, as any of its stores holds them."""

from typing import Any

from msgspec import Raw, Struct, field

from grudgelab.events.model import Outcome
from grudgelab.transcripts.jsonl import ABSENT, optional

_REFUSALS = {
    "The user rejected permission": "user",
    "The user dismissed": "user",
    "The user has specified a rule": "policy",
    "Permission denied: ": "policy",
}
_CANCELLED = ("Tool execution aborted", "Tool execution interrupted", "Cancelled")


class Time(Struct, gc=False):
    created: float | None = None
    start: float | None = None


class Metadata(Struct, gc=False):
    exit: Any = None
    exists: Any = None
    answers: Any = None


class State(Struct, gc=False):
    status: str = ""
    input: Any = None
    output: Raw = ABSENT
    content: Raw = ABSENT
    error: Any = None
    metadata: Metadata | None = None
    structured: Metadata | None = None
    time: Time | None = None


class Part(Struct, gc=False):
    id: str = ""
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    mime: Any = None
    tool: str = ""
    name: str | None = None
    call_id: str = field(default="", name="callID")
    state: State | None = None


class Cache(Struct):
    read: int = 0
    write: int = 0


class Tokens(Struct):
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache: Cache = field(default_factory=Cache)


class Folder(Struct, gc=False):
    cwd: str | None = None
    directory: str | None = None


class Message(Struct, gc=False):
    id: str = ""
    role: str = ""
    type: str = ""
    """From version 2, in place of `role`. Parts are then in `content`."""
    time: Time = field(default_factory=Time)
    model_id: str | None = field(default=None, name="modelID")
    model: Any = None
    path: Folder | None = None
    location: Folder | None = None
    summary: Raw = ABSENT
    tokens: Raw = ABSENT
    error: Any = None
    status: Any = None
    text: str = ""
    command: str = ""
    content: list[Part] = []


class Info(Struct):
    id: str
    parent_id: str | None = field(default=None, name="parentID")
    directory: str | None = None


class Thread(Struct):
    """One of OpenCode's sessions. A subagent's has a parent."""

    info: Info
    messages: list[Message]


def ending_of(state: State, *, is_shell: bool) -> tuple[Outcome, str | None]:
    if state.status == "error":
        text = error_of(state).removeprefix("Error: ")
        by = next((by for start, by in _REFUSALS.items() if text.startswith(start)), None)
        if by:
            return Outcome.DENIED, by
        return Outcome.CANCELLED if text.startswith(_CANCELLED) else Outcome.FAILED, None
    if not is_shell:
        return Outcome.OK, None
    code = metadata_of(state).exit
    return Outcome.UNKNOWN if code is None else Outcome.FAILED if code else Outcome.OK, None


def metadata_of(state: State) -> Metadata:
    return state.metadata or state.structured or Metadata()


def error_of(state: State) -> str:
    return str((state.error.get("message") if isinstance(state.error, dict) else state.error) or "")


def output_of(state: State) -> str:
    texts = (part.text for part in optional(state.content, list[Part]) or ())
    return error_of(state) or optional(state.output, str) or "\n".join(texts)
