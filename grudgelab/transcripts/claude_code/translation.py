"""Turning one file's records into events: each event once, each call with its result."""

from datetime import UTC
from functools import partial
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from grudgelab.events.model import (
    Compaction,
    Event,
    Gap,
    Guidance,
    Outcome,
    Place,
    RelayedCall,
    Reply,
    Result,
    ToolCall,
    Usage,
)
from grudgelab.events.paths import resolve
from grudgelab.transcripts.claude_code import tools
from grudgelab.transcripts.claude_code.layout import subagent_of
from grudgelab.transcripts.claude_code.outcomes import outcome_of_error, reason_given
from grudgelab.transcripts.claude_code.prompts import user_event
from grudgelab.transcripts.claude_code.records import (
    LOST_OTHER,
    LOST_WORDS,
    Attachment,
    Block,
    Message,
    Progress,
    Record,
    RecordFile,
    text_of,
)
from grudgelab.transcripts.jsonl import optional
from grudgelab.transcripts.reading import PATIENCE, utc
from grudgelab.transcripts.sessions import CLAUDE_CODE
from grudgelab.transcripts.tally import Tally

_OK = Result(Outcome.OK)
_CLIENT_HELPERS = ("acompact", "aprompt_suggestion")
_MOST_EARLY_RESULTS = 64


class SessionState(Struct):
    """What the files of one session share."""

    name: str
    subagent_files: dict[str, str]
    detailed: bool
    tally: Tally
    seen: set[str] = set()
    projects: dict[str, str | None] = {}
    subagent_types: dict[str, str] = {}
    relayed: set[str] = set()
    """The subagents that are known only from progress reports."""


class _Tokens(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


def _as_blocks(content: object) -> list[Block]:
    return [Block(type="text", text=content)] if isinstance(content, str) else []


class Translator:
    def __init__(self, file: RecordFile, session: SessionState) -> None:
        self._file, path = file, file.lines.path
        self._path, self._session, self._subagent = path, session, subagent_of(path)
        self._seen, self._detailed = session.seen, session.detailed
        # Of the latest record's session, which seldom changes within a file.
        self._recorded_id: str | None = None
        self._session_id, self._is_foreign = session.name, False
        self._project: str | None = None
        self._events: list[Event] = []
        self._unanswered: dict[str, ToolCall] = {}
        self._early: dict[str, tuple[Block, Record, int]] = {}
        self._has_lost_a_line = False

    def translate(self, size: int) -> list[Event]:
        """Read about `size` bytes on, and give the events that are now complete."""
        for line, record in self._file.stretch(size):
            if (message := record.message) is not None:
                if record.type == "assistant":
                    self._from_agent(message, record, line, ToolCall)
                elif record.type == "user":
                    self._from_user(message, record, line)
            elif record.data is not None:
                if record.data.agent_id:
                    self._relayed(record, record.data, line)
            elif record.attachment is not None and record.attachment.type == "queued_command":
                self._queued(record, record.attachment, line)
            elif record.subtype == "compact_boundary":
                self._add(Compaction(self._record_id(record, line), self._place(record, line)))
            elif record.subtype in (LOST_WORDS, LOST_OTHER):
                self._has_lost_a_line = True
                if record.subtype == LOST_WORDS:
                    self._gap(record, line)
        return self._events if self._file.lines.finished else self._release()

    def _release(self) -> list[Event]:
        events, unanswered = self._events, self._unanswered
        recent = range(max(len(events) - PATIENCE, 0), len(events)) if unanswered else ()
        waiting = [n for n in recent if events[n].id in unanswered]
        self._unanswered = {events[n].id: unanswered[events[n].id] for n in waiting}
        ready = waiting[0] if waiting else len(events)
        self._events = events[ready:]
        return events[:ready]

    def _place(self, record: Record, line: int) -> Place:
        if record.session_id != self._recorded_id or not self._project:
            self._enter_session(record)
        time = record.timestamp
        if time is not None and time.tzinfo is not UTC:
            time = utc(time)
        return Place(
            self._path,
            line,
            time,
            self._session_id,
            self._subagent or (record.agent_id or "sidechain" if record.is_sidechain else None),
            self._project,
            record.cwd,
            record.git_branch or None,
            self._is_foreign or record.forked_from is not None,
            CLAUDE_CODE,
        )

    def _enter_session(self, record: Record) -> None:
        session, self._recorded_id = self._session, record.session_id
        self._session_id = record.session_id or session.name
        self._is_foreign = self._session_id != session.name
        if session.projects.get(self._session_id) is None:
            session.projects[self._session_id] = record.cwd and resolve(record.cwd)
        self._project = session.projects[self._session_id]

    def _record_id(self, record: Record, line: int) -> str:
        original = record.forked_from.message_uuid if record.forked_from else None
        return original or record.uuid or f"{self._path}:{line}"

    def _add(self, event: Event) -> bool:
        if event.id in self._seen:
            self._session.tally.copies += 1
            return False
        self._seen.add(event.id)
        self._events.append(event)
        return True

    def _gap(self, record: Record, line: int) -> None:
        self._events.append(Gap(f"{self._record_id(record, line)}?", self._place(record, line)))

    def _from_agent(
        self, message: Message, record: Record, line: int, kind: type[ToolCall]
    ) -> None:
        content = message.content
        for block in content if type(content) is list else _as_blocks(content):
            if block.type == "tool_use":
                call = tools.tool_call(kind, block, self._place(record, line), message.model)
                if self._add(call):
                    self._unanswered[call.id] = call
                    if self._early and (early := self._early.pop(call.id, None)):
                        self._answer(self._unanswered.pop(call.id), *early)
            elif block.type == "text" and block.text and message.model != "<synthetic>":
                self._reply(block.text, message, record, line)
        if self._detailed and (used := optional(message.usage, _Tokens)):
            fresh = used.input_tokens or 0, used.output_tokens or 0
            cached = used.cache_creation_input_tokens or 0, used.cache_read_input_tokens or 0
            message_id = message.id or self._record_id(record, line)
            self._events.append(Usage(message_id, self._place(record, line), *fresh, *cached))

    def _reply(self, text: str, message: Message, record: Record, line: int) -> None:
        at = self._place(record, line)
        if not (at.subagent and at.subagent.startswith(_CLIENT_HELPERS)):
            # A fork renews record ids but keeps message ids, which several blocks share.
            block_id = crc32(text[:100].encode(), len(text))
            reply_id = f"{message.id or self._record_id(record, line)}:{block_id}"
            self._add(Reply(reply_id, at, text, message.model, message.stop_reason == "tool_use"))

    def _from_user(self, message: Message, record: Record, line: int) -> None:
        content, texts, injected, has_image = message.content, [], bool(record.is_meta), False
        for block in content if type(content) is list else _as_blocks(content):
            if block.type == "tool_result":
                injected = True
                if call := self._unanswered.pop(block.tool_use_id, None):
                    self._answer(call, block, record, line)
                elif block.tool_use_id not in self._seen:
                    self._keep_for_its_call(block, record, line)
            elif block.type == "text":
                texts.append(block.text)
            elif block.type == "image":
                has_image = True
        if record.is_compact_summary:
            if not self._seen:  # Older versions carry a summary into a new file, with no boundary.
                self._add(Compaction(self._record_id(record, line), self._place(record, line)))
        elif texts or (has_image and not injected):
            self._user_words(texts, record, line, injected=injected, has_image=has_image)

    def _keep_for_its_call(self, block: Block, record: Record, line: int) -> None:
        """A quick tool's result is sometimes written a line or two before the call."""
        if self._has_lost_a_line:  # Or the call is lost.
            self._gap(record, line)
        self._early[block.tool_use_id] = block, record, line
        if len(self._early) > _MOST_EARLY_RESULTS:
            del self._early[next(iter(self._early))]

    def _answer(self, call: ToolCall, block: Block, record: Record, line: int) -> None:
        if block.is_error:
            text = text_of(block.content)
            call.result = Result(*outcome_of_error(text, record.tool_denial_kind))
            if call.result.denied_by == "user" and (reason := reason_given(text)):
                at = self._place(record, line)
                self._events.append(Guidance(f"{call.id}:reason", at, reason, approved=True))
        else:
            call.result = _OK
            if call.tool in tools.WITH_DETAILS:
                self._use_details(call, record, line)
            elif call.command == "" or not call.tool:
                self._session.tally.unreadable_calls += 1
                self._gap(record, line)
        if self._detailed:
            call.result = replace(call.result, text=text_of(block.content), line=line)

    def _use_details(self, call: ToolCall, record: Record, line: int) -> None:
        details = record.tool_use_result
        if call.tool in tools.CONSULTS:
            self._events += tools.approvals(call, details, self._place(record, line))
        elif call.tool not in tools.DELEGATES:
            added_lines = partial(tools.lines_added_by_overwrite, details)
            call.result = Result(Outcome.OK, added_lines=added_lines)
        elif subagent := tools.delegated_to(details):
            session, kind = self._session, str(call.args.get("subagent_type"))
            session.subagent_types[subagent] = kind
            is_recorded = subagent in session.subagent_files or subagent in session.relayed
            if not is_recorded and kind not in tools.RESEARCHERS:
                self._gap(record, line)

    def _user_words(
        self, texts: list[str], record: Record, line: int, *, injected: bool, has_image: bool
    ) -> None:
        at = self._place(record, line)
        origin = record.attachment.origin if record.attachment else record.origin
        if at.subagent or (origin and origin.kind != "human"):
            return
        event_id = self._record_id(record, line)
        if event := user_event(event_id, at, texts, injected=injected, has_image=has_image):
            self._add(event)

    def _queued(self, record: Record, attachment: Attachment, line: int) -> None:
        """Input typed while the agent was busy."""
        if attachment.command_mode == "prompt":
            blocks = optional(attachment.prompt, list[Block]) or ()
            texts, has_image = [text_of(attachment.prompt)], any(b.type == "image" for b in blocks)
            self._user_words(texts, record, line, injected=False, has_image=has_image)

    def _relayed(self, report: Record, progress: Progress, line: int) -> None:
        """A progress report repeats a subagent's record; it matters if that file is missing."""
        if progress.agent_id in self._session.subagent_files:
            return
        if (inner := optional(progress.message, Record)) and inner.message:
            self._session.relayed.add(progress.agent_id or "")
            record = replace(report, is_sidechain=True, agent_id=progress.agent_id)
            if inner.type == "assistant":
                self._from_agent(inner.message, record, line, RelayedCall)
            else:
                self._from_user(inner.message, record, line)
