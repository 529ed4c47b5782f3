"""Turning one Copilot CLI log into events. Its subagents are in the same file."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from grudgelab.events.calls import tool_call
from grudgelab.events.model import (
    UNCONFIRMED,
    Compaction,
    Event,
    Gap,
    Guidance,
    Interruption,
    Outcome,
    Place,
    Prompt,
    Reply,
    ToolCall,
    Usage,
    UserCommand,
    with_image,
)
from grudgelab.events.paths import resolve
from grudgelab.events.tools import arguments
from grudgelab.transcripts.branch import KnownBranch
from grudgelab.transcripts.copilot import records
from grudgelab.transcripts.copilot.records import Data, Metrics, Record, Request, detail
from grudgelab.transcripts.ids import distinct_id
from grudgelab.transcripts.jsonl import optional
from grudgelab.transcripts.reading import NotUnderstoodError, Reading, utc
from grudgelab.transcripts.sessions import JOINED

# Each family has dozens of types, nearly all of them bookkeeping.
_FAMILIES = (
    *("assistant.", "session.", "tool.", "subagent.", "hook.", "system.", "permission.", "skill."),
    *("model.", "user_input.", "external_tool.", "elicitation.", "exit_plan_mode.", "command."),
)
_TYPING = ("write_bash", "write_powershell")


class Log:
    def __init__(self, reading: Reading, path: str) -> None:
        self._reading, self._path, self._session_id = reading, path, path
        self._project: str | None = None
        self._cwd: str | None = None
        self._model: str | None = None
        self._branch, self._has_prompt = KnownBranch(), False
        self._waiting: dict[str, ToolCall] = {}
        self._made: set[str] = set()
        self._asked: dict[str, str] = {}
        self._events: list[Event] = []

    def events(self) -> Iterator[Event]:
        events, known, unknown = self._events, 0, 0
        for line, record in self._reading.records(self._path, Record):
            if handle := _HANDLERS.get(record.type):
                known += 1
                handle(self, record, line)
                if events:
                    yield from events
                    events.clear()
            elif not record.type.startswith(_FAMILIES):
                unknown += 1
        if unknown and not known:
            raise NotUnderstoodError("nothing in it is a Copilot CLI event")
        self._reading.tally.unknown_records += unknown

    def _place(self, record: Record, line: int) -> Place:
        subagent = record.agent_id or record.data.parent_tool_call_id
        where = self._project, self._cwd, None, False, self._reading.agent
        return Place(self._path, line, utc(record.timestamp), self._session_id, subagent, *where)

    def _id(self, record: Record, line: int) -> str:
        return distinct_id(record.id or str(line), self._session_id)

    def _start(self, record: Record, line: int) -> None:
        if self._session_id == self._path and isinstance(record.data.session_id, str):
            self._session_id = record.data.session_id
        for call in self._waiting.values():  # It may have been left waiting for permission.
            call.result = UNCONFIRMED
        self._waiting.clear()
        self._has_prompt = False
        context = optional(record.data.context, Data) or record.data
        if isinstance(context.cwd, str):
            self._cwd = resolve(context.cwd)
            self._project = self._project or self._cwd
        self._branch.learn(self._cwd, context.branch if isinstance(context.branch, str) else None)

    def _move(self, record: Record, line: int) -> None:
        if isinstance(cwd := record.data.cwd, str):
            self._cwd = resolve(cwd)
            self._project = self._project or self._cwd
        self._branch.forget()

    def _change_model(self, record: Record, line: int) -> None:
        self._model = record.data.new_model if isinstance(record.data.new_model, str) else None

    def _system(self, record: Record, line: int) -> None:
        if record.agent_id:
            if b"custom_instruction" not in bytes(record.data.content):
                self._reading.uninstructed.add(record.agent_id)
        elif self._reading.wants_instructions and (rules := records.rules_in(_text(record))):
            self._reading.record_instructions(resolve("AGENTS.md", self._project), rules, JOINED)

    def _user(self, record: Record, line: int) -> None:
        source, at, text = (
            str(record.data.source or "user"),
            self._place(record, line),
            _text(record),
        )
        if source.startswith("skill"):
            self._events.append(Guidance(self._id(record, line), at, text))
        elif not (at.subagent or record.data.is_autopilot_continuation) and source == "user":
            if self._has_prompt:
                self._branch.forget()
            self._has_prompt = True
            attached = bytes(record.data.attachments)
            text = with_image(text, re.search(rb'(?i)"image/|\.(?:png|jpe?g|gif|webp)"', attached))
            self._events.append(Prompt(self._id(record, line), at, text))

    def _skill(self, record: Record, line: int) -> None:
        at = self._place(record, line)
        self._events.append(Guidance(self._id(record, line), at, _text(record)))

    def _assistant(self, record: Record, line: int) -> None:
        data, at = record.data, self._place(record, line)
        model = data.model if isinstance(data.model, str) else self._model
        if (text := _text(record)).strip():
            reply = Reply(self._id(record, line), at, text, model, bool(data.tool_requests))
            self._events.append(reply)
        for request in data.tool_requests or ():
            self._call(request.tool_call_id, at, request.name, request.arguments, model)

    def _started(self, record: Record, line: int) -> None:
        if (given_id := record.data.tool_call_id or "") not in self._made:
            given, at = optional(record.data.arguments, object), self._place(record, line)
            self._call(given_id, at, record.data.tool_name or "", given, self._model)

    def _call(self, given_id: str, at: Place, name: str, given: Any, model: str | None) -> None:
        call_id = distinct_id(given_id, f"{self._session_id}:{at.timestamp or at.line}")
        call = tool_call(call_id, at, name, given, model)
        self._branch.stamp(call)
        self._made.add(given_id)
        self._waiting.setdefault(given_id, call)
        self._events.append(call)
        if name in _TYPING:
            self._events.append(Gap(f"{call_id}?", at))

    def _completed(self, record: Record, line: int) -> None:
        data = record.data
        if (call := self._waiting.pop(data.tool_call_id or "", None)) is None:
            return
        outcome, denied_by, text, asks = Outcome.OK, None, "", call.tool == "AskUserQuestion"
        if data.success is False:
            error = detail(data.error)
            (outcome, denied_by), text = records.failure_of(error), error.message
        elif call.command is not None or asks or self._reading.detailed:
            text = detail(data.result).content
            if call.command is not None:
                outcome = records.shell_outcome(text)
                self._branch.read_output(call, text)
            elif asks:
                question, at = str(call.args.get("question", "")), self._place(record, line)
                answer = text.partition(": ")[2] if text.startswith("User ") else text
                self._events.append(Guidance(f"{call.id}:answer", at, answer, True, question))
        self._reading.answer(call.id, outcome, text, line, denied_by)

    def _permission_requested(self, record: Record, line: int) -> None:
        if request := optional(record.data.permission_request, Request):
            self._asked[str(record.data.request_id)] = request.tool_call_id

    def _permission_completed(self, record: Record, line: int) -> None:
        asked, kind = (
            self._asked.pop(str(record.data.request_id), ""),
            detail(record.data.result).kind,
        )
        outcome = {"denied": Outcome.DENIED, "cancelled": Outcome.CANCELLED}.get(kind.split("-")[0])
        if outcome and (call := self._waiting.pop(record.data.tool_call_id or asked, None)):
            by = records.refused_by(kind) if outcome is Outcome.DENIED else None
            self._reading.answer(call.id, outcome, kind, line, by)

    def _user_command(self, record: Record, line: int) -> None:
        self._made.add(record.data.tool_call_id or "")
        self._branch.forget()
        command = str(arguments(optional(record.data.arguments, object)).get("command", ""))
        self._events.append(UserCommand(self._id(record, line), self._place(record, line), command))

    def _compacted(self, record: Record, line: int) -> None:
        if record.data.success is not False:
            self._events.append(Compaction(self._id(record, line), self._place(record, line)))

    def _aborted(self, record: Record, line: int) -> None:
        for call in self._waiting.values():
            call.result = UNCONFIRMED  # Unless a result still comes.
        self._events.append(Interruption(self._id(record, line), self._place(record, line)))

    def _shutdown(self, record: Record, line: int) -> None:
        metrics = optional(record.data.model_metrics, dict[str, Metrics])
        for model, own in (metrics or {}).items():
            used, at = own.usage, self._place(record, line)
            cached = used.cache_write_tokens, used.cache_read_tokens
            fresh = max(used.input_tokens - sum(cached), 0), used.output_tokens
            self._events.append(Usage(f"{self._id(record, line)}:{model}", at, *fresh, *cached))


def _text(record: Record) -> str:
    return optional(record.data.content, str) or ""


_HANDLERS: dict[str, Callable[[Log, Record, int], None]] = {
    "session.start": Log._start,
    "session.resume": Log._start,
    "session.context_changed": Log._move,
    "session.model_change": Log._change_model,
    "session.compaction_complete": Log._compacted,
    "session.shutdown": Log._shutdown,
    "system.message": Log._system,
    "user.message": Log._user,
    "skill.invoked": Log._skill,
    "assistant.message": Log._assistant,
    "tool.execution_start": Log._started,
    "tool.execution_complete": Log._completed,
    "tool.user_requested": Log._user_command,
    "permission.requested": Log._permission_requested,
    "permission.completed": Log._permission_completed,
    "abort": Log._aborted,
}
