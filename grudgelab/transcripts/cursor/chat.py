"""Turning one Cursor transcript into events. It has no ids or results, and few times."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grudgelab.events.calls import tool_call
from grudgelab.events.model import (
    UNCONFIRMED,
    Event,
    Gap,
    Guidance,
    Interruption,
    Place,
    Prompt,
    Reply,
    with_image,
)
from grudgelab.transcripts import files
from grudgelab.transcripts.cursor.workspace import project_of
from grudgelab.transcripts.ids import tag_of
from grudgelab.transcripts.reading import NotUnderstoodError, Reading

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIME = re.compile(
    rf"<timestamp>\w+, ({'|'.join(_MONTHS)})\w* (\d+), (\d{{4}}), (\d+):(\d\d)\s([AP])M"
    r" \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)
_HIDDEN = "[REDACTED]"
_OVERWROTE = replace(UNCONFIRMED, overwrote_unseen=True)
# What these lead to, a subagent's work or the person's answer, is not in the file.
_UNSEEN = ("Task", "AskUserQuestion")


class _Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    name: str = ""
    input: Any = None


class _Message(Struct, gc=False):
    content: list[_Block] | str = ""


class _Line(Struct, gc=False):
    role: str = ""
    message: _Message | None = None
    type: str = ""
    status: Any = None


class Chat:
    def __init__(self, reading: Reading, path: str) -> None:
        self._reading, self._path = reading, path
        folder, name = os.path.split(files.plain_name(path))
        self._name = self._session_id = os.path.splitext(name)[0]
        self._subagent: str | None = None
        if os.path.basename(folder) == "subagents":
            self._session_id = os.path.basename(os.path.dirname(folder))
            self._subagent = self._name
        if len(self._name) < 32:  # Renamed, so the name may be another file's as well.
            self._name += tag_of(path)
            self._session_id = self._session_id if self._subagent else self._name
        self._time: datetime | None = None
        self._read: set[str] = set()

    def events(self) -> Iterator[Event]:
        if files.plain_name(self._path).endswith(".txt") and b"{" not in files.head(self._path, 4):
            raise NotUnderstoodError("Cursor's older plain-text transcripts are not read")
        project, known, unknown = project_of(self._path), 0, 0
        rest = self._session_id, self._subagent, project, project, None, False, self._reading.agent
        for line, record in self._reading.records(self._path, _Line):
            if record.message is None or record.role not in ("user", "assistant"):
                if record.type != "turn_ended":
                    unknown += 1
                elif record.status != "success":
                    at = Place(self._path, line, self._time, *rest)
                    yield Interruption(f"{self._name}:{line}", at)
                continue
            known += 1
            content = record.message.content
            blocks = [_Block("text", content)] if isinstance(content, str) else content
            text = "\n".join([b.text for b in blocks if b.text]).removesuffix(_HIDDEN).strip()
            if record.role == "user":
                self._time = _time_in(text) or self._time
            name, at = f"{self._name}:{line}", Place(self._path, line, self._time, *rest)
            if self._subagent and (known == 1 or record.role == "user"):
                yield Gap(f"{name}?", at)
            if record.role == "user":
                yield from () if self._subagent else _words(name, at, text)
                continue
            calls = [block for block in blocks if block.type == "tool_use"]
            if text:
                yield Reply(name, at, text, None, bool(calls))
            for number, block in enumerate(calls):
                yield from self._call(f"{name}:{number}", at, block)
        if unknown and not known:
            raise NotUnderstoodError("nothing in it is a Cursor message")
        self._reading.tally.unknown_records += unknown

    def _call(self, name: str, at: Place, block: _Block) -> Iterator[Event]:
        call = tool_call(name, at, block.name, block.input)
        is_overwrite = call.tool == "Write" and any(c.path in self._read for c in call.changes)
        call.result = _OVERWROTE if is_overwrite else UNCONFIRMED
        if call.reads:
            self._read.add(call.reads)
        yield call
        if call.tool in _UNSEEN:
            yield Gap(f"{call.id}?", at)


def _words(name: str, at: Place, text: str) -> Iterator[Event]:
    """The person's words are wrapped, amid attachments and whatever else Cursor adds."""
    added, is_wrapped, rest = text.partition("<user_query>")
    if "<cursor_commands>" in added or "<manually_attached_skills>" in added:
        yield Guidance(f"{name}:attached", at, added)
    if is_wrapped:
        typed, is_closed, _ = rest.rpartition("</user_query>")
        typed = (typed if is_closed else rest).strip()
        yield Prompt(name, at, with_image(typed, "<image_files>" in added))
    elif text and not text.startswith("<"):
        yield Prompt(name, at, text)


def _time_in(text: str) -> datetime | None:
    if not (found := _TIME.search(text.partition("<user_query>")[0])):
        return None
    month, day, year, hour, minute, half, sign, hours, minutes = found.groups("0")
    ahead = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)
    clock = int(hour) % 12 + 12 * (half == "P"), int(minute)
    try:
        return datetime(int(year), _MONTHS.index(month) + 1, int(day), *clock, tzinfo=UTC) - ahead
    except (ValueError, OverflowError):
        return None
