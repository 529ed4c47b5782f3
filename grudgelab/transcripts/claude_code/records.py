"""The fields of a record that we use. The decoder skips the rest without building it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from grudgelab.transcripts.jsonl import batches, salvage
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
_KNOWN = _CONVERSATION | _BOOKKEEPING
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


class Batch(Struct):
    lines: Sequence[int]
    records: list[Record]


def first_records(path: str) -> Iterator[Record]:
    """For a caller that will stop after a few."""
    for batch in read_records(path, batches(path, 1 << 13), Tally()):
        yield from batch.records


def read_records(
    path: str, source: Iterable[list[bytes]], tally: Tally, first_line: int = 1
) -> Iterator[Batch]:
    """Records with their line numbers. Whatever is damaged or unknown goes in the tally."""
    done, recognised, own = 0, False, Tally(files=1)
    try:
        for lines in source:
            if done + len(lines) >= first_line:
                batch = _decoded(lines, path, done + 1, own)
                own.unknown_records += len([r for r in batch.records if r.type not in _KNOWN])
                recognised = recognised or any(map(_is_claude_codes, batch.records))
                yield batch
            done += len(lines)
    except OSError as error:
        tally.skipped_files.append(f"{path}: {error.strerror}.")
        return
    if recognised or not done:
        tally.add(own)
    else:
        tally.skipped_files.append(f"{path}: no line in it is a Claude Code record.")


def _is_claude_codes(record: Record) -> bool:
    is_conversation = record.type in _CONVERSATION and bool(record.message or record.uuid)
    return is_conversation or record.type in _BOOKKEEPING


def _decoded(lines: list[bytes], path: str, first: int, tally: Tally) -> Batch:
    numbers: list[int] = []
    records: list[Record] = []
    remaining, number = iter(lines), first
    while True:
        # This keeps the loop out of Python; after a bad line it carries on with the next.
        with suppress(*_UNDECODABLE):
            records += map(_decode, remaining)
        good = len(records) - len(numbers)
        numbers += range(number, number + good)
        number += good
        if number == first + len(lines):
            return Batch(numbers, records)
        recovered = _recover(lines[number - first], path, number, tally)
        numbers += [number] * len(recovered)
        records += recovered
        number += 1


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
