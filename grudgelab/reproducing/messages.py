"""A session's events as the messages of a cassette, whichever agent wrote them."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grudgelab.events.model import (
    Event,
    Guidance,
    Outcome,
    Prompt,
    Reply,
    Script,
    ToolCall,
    UserCommand,
)
from grudgelab.scars import Entry
from grudgelab.scars.values import as_json, each_text, storable

_LONGEST_TEXT = 2000


def as_messages(event: Event, predicate: str) -> list[Entry]:
    if isinstance(event, ToolCall):
        return [] if isinstance(event, Script) else list(_calls(event, predicate))
    if not isinstance(event, Prompt | Reply | Guidance | UserCommand) or not event.text.strip():
        return []
    text = storable(event.text)
    if isinstance(event, UserCommand):
        return [Entry.said("note", f"The user ran: {text}")]
    if isinstance(event, Guidance):
        return [Entry.said("user" if event.approved else "note", text)]
    return [Entry.said("assistant" if isinstance(event, Reply) else "user", text)]


def clipped(entry: Entry) -> Entry:
    args, response, error = each_text([entry.args, entry.response, entry.error], _clipped)
    return replace(entry, args=args, response=response, error=error)


def _calls(call: ToolCall, predicate: str) -> Iterator[Entry]:
    text, outcome = storable(call.result.text or ""), call.result.outcome
    failed = outcome not in (Outcome.OK, Outcome.UNKNOWN)
    response, error = (None, text or outcome.value) if failed else (text, None)
    for tool, args in _in_our_tools(call, predicate):
        yield Entry(tool, _as_stored(args), response, error, role="tool")


def _in_our_tools(call: ToolCall, predicate: str) -> list[tuple[str, dict[str, Any]]]:
    """A tool keeps its name if it is none of ours, or if the predicate is about that name."""
    named = re.findall(r"[\w.-]+", predicate.partition("call ")[2])
    for name in filter(None, [call.tool, call.own_name]):
        if name in named:
            return [(name, call.args)]
    if call.command:
        return [("shell", {"command": call.command})]
    made: list[tuple[str, dict[str, Any]]] = [
        ("write_file", {"path": change.path, "content": change.new})
        if change.old is None
        else ("edit_file", {"path": change.path, "old": change.old, "new": change.new})
        for change in call.changes
    ]
    made += [("shell", {"command": shlex.join(["rm", path])}) for path in call.deletes]
    made += [("read_file", {"path": call.reads})] if call.reads else []
    return made or [(call.tool or "unnamed", call.args)]


def _as_stored(args: dict[str, Any]) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = as_json(args)
    except ValueError:
        return {}
    return stored


def _clipped(text: str) -> str:
    if len(text) <= _LONGEST_TEXT:
        return text
    half, gap = _LONGEST_TEXT // 2, len(text) - _LONGEST_TEXT
    return f"{text[:half]}\n[{gap:,} characters left out]\n{text[-half:]}"
