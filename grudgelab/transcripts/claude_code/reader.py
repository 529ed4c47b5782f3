"""Turning one session's records into events, each once and in the order they happened."""

import heapq
import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

from msgspec import Struct

from grudgelab.events.model import (
    Compaction,
    Event,
    Outcome,
    Place,
    RelayedCall,
    Reply,
    ToolCall,
    ToolResult,
    Usage,
)
from grudgelab.events.paths import resolve
from grudgelab.transcripts.claude_code import tools
from grudgelab.transcripts.claude_code.layout import SessionFiles, subagent_of
from grudgelab.transcripts.claude_code.outcomes import outcome_of_error
from grudgelab.transcripts.claude_code.prompts import user_event
from grudgelab.transcripts.claude_code.records import (
    Block,
    Message,
    Record,
    optional,
    read_records,
    text_of,
)
from grudgelab.transcripts.jsonl import batches
from grudgelab.transcripts.tally import Tally

AGENT = "claude-code"
_EARLIEST = datetime.min.replace(tzinfo=UTC)
_MOST_EARLY_RESULTS = 64
_CLIENT_HELPERS = ("acompact", "aprompt_suggestion")
_GIVEN_NO_RULES = frozenset({"Explore", "Plan"})


class _Tokens(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _SubagentNote(Struct, rename="camel"):
    agent_type: str = ""


class SessionReader:
    """Iterate once for the events. A `detailed` reading adds results' text and token usage."""

    def __init__(
        self,
        session: SessionFiles,
        *,
        detailed: bool = False,
        first_line: int = 1,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.tally = Tally()
        self._session = session
        self._detailed = detailed
        self._first_line = first_line
        self._progress = progress
        self._name = os.path.basename(session.key)
        self._subagent_files = {name: path for path in session.paths if (name := subagent_of(path))}
        self._subagent_types: dict[str, str] = {}
        self._projects: dict[str, str | None] = {}
        self._seen: set[str] = set()
        self._unanswered: dict[str, ToolCall] = {}
        self._early: dict[str, tuple[Record, Block, Place]] = {}

    def __iter__(self) -> Iterator[Event]:
        files = [self._file_events(path) for path in self._session.paths]
        # Clocks step backwards, so times only interleave files; each file keeps its own order.
        return files[0] if len(files) == 1 else heapq.merge(*files, key=_time)

    def subagents_without_rules(self) -> set[str]:
        """The subagents that are given no instruction files. Known once the events are read."""
        types = dict(self._subagent_types)
        for name, path in self._subagent_files.items():
            meta = Path(path).with_suffix(".meta.json")
            if os.access(meta, os.R_OK) and (note := optional(meta.read_bytes(), _SubagentNote)):
                types[name] = note.agent_type
        return {name for name, kind in types.items() if kind in _GIVEN_NO_RULES}

    def _batches(self, path: str) -> Iterator[list[bytes]]:
        for lines in batches(path):
            yield lines
            if self._progress:
                self._progress(sum(map(len, lines)))

    def _file_events(self, path: str) -> Iterator[Event]:
        own = subagent_of(path)
        for line, record in read_records(path, self._batches(path), self.tally, self._first_line):
            kind, message = record.type, record.message
            if kind == "assistant" and message:
                at = self._place(record, path, line, own)
                yield from self._from_agent(record, message, at, ToolCall)
            elif kind == "user" and message:
                yield from self._from_user(record, message, self._place(record, path, line, own))
            elif record.data and record.data.agent_id:
                at = self._place(record, path, line, record.data.agent_id)
                yield from self._relayed(optional(record.data.message, Record), at)
            elif record.attachment and record.attachment.type == "queued_command":
                yield from self._queued(record, self._place(record, path, line, own))
            elif record.subtype == "compact_boundary":
                at = self._place(record, path, line, own)
                if self._is_new(event_id := _record_id(record, at)):
                    yield Compaction(event_id, at)

    def _place(self, record: Record, path: str, line: int, subagent: str | None) -> Place:
        session_id, time, cwd = record.session_id or self._name, record.timestamp, record.cwd
        if time and not time.tzinfo:
            time = time.replace(tzinfo=UTC)
        if subagent is None and record.is_sidechain:
            subagent = record.agent_id or "sidechain"
        if (project := self._projects.get(session_id)) is None:
            project = self._projects[session_id] = cwd and resolve(cwd)
        copied = record.forked_from is not None or session_id != self._name
        branch = record.git_branch or None
        return Place(path, line, time, session_id, subagent, project, cwd, branch, copied)

    def _is_new(self, event_id: str) -> bool:
        if event_id in self._seen:
            self.tally.copies += 1
            return False
        self._seen.add(event_id)
        return True

    def _from_agent(
        self, record: Record, message: Message, at: Place, call_kind: type[ToolCall]
    ) -> Iterator[Event]:
        for block in _blocks(message):
            if block.type == "tool_use":
                call = tools.tool_call(call_kind, block, at, message.model)
                if self._is_new(call.id):
                    self._unanswered[call.id] = call
                    yield call
                    if self._early and (early := self._early.pop(call.id, None)):
                        yield from self._result(*early)
            elif block.type == "text" and block.text and _speaks_for_agent(message, at):
                # A fork renews record ids but keeps message ids, which several blocks share.
                reply_id = f"{message.id or _record_id(record, at)}:{crc32(block.text.encode()):x}"
                if self._is_new(reply_id):
                    announces_call = message.stop_reason == "tool_use"
                    yield Reply(reply_id, at, block.text, message.model, announces_call)
        if self._detailed and (used := optional(message.usage, _Tokens)):
            yield Usage(
                message.id or _record_id(record, at),
                at,
                used.input_tokens or 0,
                used.output_tokens or 0,
                used.cache_creation_input_tokens or 0,
                used.cache_read_input_tokens or 0,
            )

    def _from_user(self, record: Record, message: Message, at: Place) -> Iterator[Event]:
        texts, answers_calls = [], False
        for block in _blocks(message):
            if block.type == "tool_result":
                answers_calls = True
                if block.tool_use_id in self._unanswered:
                    yield from self._result(record, block, at)
                elif block.tool_use_id not in self._seen:
                    self._keep_for_its_call(record, block, at)
            elif block.type == "text":
                texts.append(block.text)
        if texts and not record.is_compact_summary:
            yield from self._user_words(record, texts, at, injected=answers_calls)

    def _keep_for_its_call(self, record: Record, block: Block, at: Place) -> None:
        """A quick tool's result is sometimes written a line or two before the call."""
        self._early[block.tool_use_id] = record, block, at
        if len(self._early) > _MOST_EARLY_RESULTS:
            del self._early[next(iter(self._early))]

    def _result(self, record: Record, block: Block, at: Place) -> Iterator[Event]:
        call = self._unanswered.pop(block.tool_use_id)
        text = text_of(block.content) if self._detailed else None
        if block.is_error:
            error = text_of(block.content)
            yield ToolResult(call.id, at, *outcome_of_error(error, record.tool_denial_kind), text)
            return
        details = record.tool_use_result
        added = tools.lines_added_by_overwrite(details) if call.tool == "Write" else None
        yield ToolResult(call.id, at, Outcome.OK, None, text, added)
        if call.tool in tools.DELEGATES and (subagent := tools.delegated_to(details)):
            self._subagent_types[subagent] = str(call.args.get("subagent_type"))
        elif call.tool in tools.CONSULTS:
            yield from tools.approvals(call, details, at)

    def _user_words(
        self, record: Record, texts: list[str], at: Place, *, injected: bool
    ) -> Iterator[Event]:
        origin = record.attachment.origin if record.attachment else record.origin
        if at.subagent or (origin and origin.kind != "human"):
            return
        injected = injected or bool(record.is_meta)
        event = user_event(_record_id(record, at), at, texts, injected=injected)
        if event and self._is_new(event.id):
            yield event

    def _queued(self, record: Record, at: Place) -> Iterator[Event]:
        """Input typed while the agent was busy."""
        if record.attachment and record.attachment.command_mode == "prompt":
            text = text_of(record.attachment.prompt)
            yield from self._user_words(record, [text], at, injected=False)

    def _relayed(self, record: Record | None, at: Place) -> Iterator[Event]:
        """A progress report repeats a subagent's record; it matters if that file is missing."""
        if at.subagent in self._subagent_files or not record or not record.message:
            return
        if record.type == "assistant":
            yield from self._from_agent(record, record.message, at, RelayedCall)
        else:
            yield from self._from_user(record, record.message, at)


def _time(event: Event) -> datetime:
    return event.at.timestamp or _EARLIEST


def _blocks(message: Message) -> list[Block]:
    content = message.content
    return [Block("text", content)] if isinstance(content, str) else content or []


def _record_id(record: Record, at: Place) -> str:
    original = record.forked_from.message_uuid if record.forked_from else None
    return original or record.uuid or f"{at.file}:{at.line}"


def _speaks_for_agent(message: Message, at: Place) -> bool:
    by_client = at.subagent is not None and at.subagent.startswith(_CLIENT_HELPERS)
    return not by_client and message.model != "<synthetic>"
