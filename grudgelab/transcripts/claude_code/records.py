"""The fields of a record that we use. The decoder skips the rest without building it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from grudgelab.transcripts.jsonl import Lines, salvage
from grudgelab.transcripts.tally import Tally

T = TypeVar("T")

_CONVERSATION = frozenset({"user", "assistant", "system", "attachment", "progress"})
_BOOKKEEPING = frozenset(
    {
        *("summary", "file-history-snapshot", "file-history-delta", "queue-operation", "tag"),
        *("last-prompt", "ai-title", "custom-title", "agent-name", "permission-mode", "mode"),
        *("pr-link", "bridge-session", "atis-latch", "agent-color", "worktree-state"),
    }
)
_ABSENT = Raw(b"null")


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = _ABSENT


class Message(Struct, gc=False):
    content: str | list[Block] | None = None
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Raw = _ABSENT


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Raw = _ABSENT
    command_mode: str = "prompt"
    origin: Origin | None = None
    files: Raw = _ABSENT


class Progress(Struct, gc=False, rename="camel"):
    agent_id: str | None = None
    message: Raw = _ABSENT


class Fork(Struct, gc=False, rename="camel"):
    message_uuid: str | None = None


class Record(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    git_branch: str | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    data: Progress | None = None
    origin: Origin | None = None
    forked_from: Fork | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    tool_denial_kind: str | None = None
    tool_use_result: Raw = _ABSENT


_decode = msgspec.json.Decoder(Record).decode
_UNDECODABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class RecordFile:
    """One transcript's records. Whatever is damaged or unknown goes in the tally."""

    def __init__(self, path: str, tally: Tally, first_line: int = 1) -> None:
        self.lines = Lines(path)
        self.line = 0
        """The number of the line that the latest record came from."""
        self._tally, self._own, self._first_line = tally, Tally(files=1), first_line
        self._recognised = False

    def stretch(self, size: int) -> Iterator[Record]:
        """The conversation records among the next `size` bytes or so."""
        lines = enumerate(self.lines.stretch(size), self.line + 1)
        try:
            if self.line + 1 < self._first_line:
                self.line += sum(1 for _ in islice(lines, self._first_line - self.line - 1))
            for self.line, text in lines:
                try:
                    record = _decode(text)
                except _UNDECODABLE:
                    recovered = _recover(text, self.lines.path, self.line, self._own)
                    yield from filter(self._is_conversation, recovered)
                    continue
                if (record.uuid and record.type in _CONVERSATION) or self._is_conversation(record):
                    self._recognised = True
                    yield record
        except OSError as error:
            self.lines.finished = True
            self._tally.skipped_files.append(f"{self.lines.path}: {error.strerror}.")
            return
        if self.lines.finished and (self._recognised or not self.line):
            self._tally.add(self._own)
        elif self.lines.finished:
            cause = "no line in it is a Claude Code record"
            self._tally.skipped_files.append(f"{self.lines.path}: {cause}.")

    def _is_conversation(self, record: Record) -> bool:
        is_conversation = record.type in _CONVERSATION and bool(record.message or record.uuid)
        if is_conversation or record.type in _BOOKKEEPING:
            self._recognised = True
        else:
            self._own.unknown_records += 1
        return is_conversation


def first_records(path: str) -> Iterator[Record]:
    """For a caller that will stop after a few."""
    file = RecordFile(path, Tally())
    while not file.lines.finished:
        yield from file.stretch(1 << 12)


def _recover(line: bytes, path: str, number: int, tally: Tally) -> list[Record]:
    values, damaged = salvage(line)
    records = []
    for value in values:
        try:
            records.append(_decode(msgspec.json.encode(value)))
        except _UNDECODABLE:
            kind = str(value.get("type", "")) if isinstance(value, dict) else None
            if kind is None or kind in _CONVERSATION:
                damaged = True
            else:
                records.append(Record(kind))
    if damaged:
        tally.add_damage(path, number)
    return records


def optional(raw: Raw | bytes, shape: type[T]) -> T | None:
    """A part whose shape varies by tool and version, if it has this one."""
    try:
        return msgspec.json.decode(raw, type=shape)
    except _UNDECODABLE:
        return None


def text_of(content: Raw) -> str:
    """The text of a string, or of a list of blocks."""
    if (text := optional(content, str)) is not None:
        return text
    return "\n".join(block.text for block in optional(content, list[Block]) or () if block.text)
