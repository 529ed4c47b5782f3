"""Turning one of OpenCode's sessions into events."""

from collections.abc import Iterator
from itertools import count
from zlib import crc32

from msgspec.structs import replace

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
from grudgelab.transcripts.documents import Document
from grudgelab.transcripts.ids import distinct_id
from grudgelab.transcripts.jsonl import optional
from grudgelab.transcripts.opencode import records
from grudgelab.transcripts.opencode.records import Message, Part, State, Thread, Tokens
from grudgelab.transcripts.reading import NotUnderstoodError, Reading, utc

_BY_THE_USER = "The following tool was executed by the user"
_QUIET = ("synthetic", "system", "idle", "agent-switched", "model-switched", "location-switched")
_PARTS = frozenset(
    {"text", "tool", "reasoning", "file", "step-start", "step-finish", "snapshot", "patch"}
    | {"agent", "retry", "compaction", "subtask"}
)


class Translation:
    def __init__(
        self, reading: Reading, path: str, top: str, thread: Thread, document: Document | None
    ) -> None:
        self._reading, self._path, self._top = reading, path, top
        self._thread, self._document, self._steps = thread, document, count(1)
        self._subagent = thread.info.id if thread.info.parent_id else None
        self._project = self._cwd = thread.info.directory and resolve(thread.info.directory)
        self._branch = KnownBranch()
        self._is_users_call = False

    def events(self, is_orphan: bool) -> Iterator[Event]:
        messages, unknown = self._thread.messages, 0
        if is_orphan and messages:  # What its parent did, and was allowed to do, is not here.
            yield Gap(f"{self._thread.info.id}?", self._place(messages[0]))
        for message in messages:
            role, folder = message.role or message.type, message.path or message.location
            if folder and (cwd := folder.cwd or folder.directory):
                self._cwd = resolve(cwd)
                self._project = self._project or self._cwd
            self._reading.tally.unknown_records += sum(
                p.type not in _PARTS for p in message.content
            )
            if role == "assistant":
                yield from self._assistant(message)
            elif role == "user":
                yield from self._user(message)
            elif role == "shell":
                yield UserCommand(_id(message, "!"), self._place(message), message.command)
            elif role == "skill":
                yield Guidance(_id(message, message.text), self._place(message), message.text)
            elif role == "compaction" and message.status in (None, "completed"):
                yield Compaction(_id(message, role), self._place(message))
            else:
                unknown += role not in (*_QUIET, "compaction")
        if unknown and unknown == len(messages):
            raise NotUnderstoodError("none of its messages is of a kind that OpenCode is known for")
        self._reading.tally.unknown_records += unknown

    def _place(self, message: Message, part: Part | None = None) -> Place:
        """Only an export has lines. Elsewhere the steps of the session are numbered."""
        name = (part and part.id) or message.id
        line = self._document.line_of(name) if self._document else next(self._steps)
        time = part and part.state and part.state.time and part.state.time.start
        where = self._project, self._cwd, None, False, self._reading.agent
        when = utc(time or message.time.created)
        return Place(self._path, line, when, self._top, self._subagent, *where)

    def _user(self, message: Message) -> Iterator[Event]:
        texts = [part for part in message.content if part.type == "text"]
        self._is_users_call = any(p.synthetic and p.text.startswith(_BY_THE_USER) for p in texts)
        self._branch.forget()
        text = message.text or "\n".join(part.text for part in texts if not part.synthetic)
        has_image = any(str(part.mime).startswith("image/") for part in message.content)
        if (text or has_image) and not self._subagent:
            yield Prompt(_id(message, text), self._place(message), with_image(text, has_image))

    def _assistant(self, message: Message) -> Iterator[Event]:
        model = message.model.get("id") if isinstance(message.model, dict) else None
        model, parts = message.model_id or (model and str(model)), message.content
        is_users, self._is_users_call = self._is_users_call, False
        if optional(message.summary, bool):
            parts = []
            yield Compaction(_id(message, "compaction"), self._place(message))
        has_calls = any(part.type == "tool" for part in parts)
        for number, part in enumerate(parts):
            if part.type == "text" and part.text.strip() and not part.synthetic:
                at = self._place(message, part)
                yield Reply(_id(message, f"{number}{part.text}"), at, part.text, model, has_calls)
            elif part.type == "tool" and part.state:
                name = distinct_id(part.call_id or part.id, _id(message, str(number)))
                at, tool = self._place(message, part), part.tool or part.name or ""
                if is_users:
                    yield UserCommand(name, at, str(arguments(part.state.input).get("command", "")))
                else:
                    yield from self._call(name, at, tool, part.state, model)
        if message.error:  # The turn was cut off, by the person or by a failure.
            yield Interruption(_id(message, "error"), self._place(message))
        if self._reading.detailed and (used := optional(message.tokens, Tokens)):
            counts = used.input, used.output + used.reasoning, used.cache.write, used.cache.read
            at = Place(self._path, 0, utc(message.time.created), self._top, *(None,) * 4, False)
            yield Usage(_id(message, str(counts)), replace(at, agent=self._reading.agent), *counts)

    def _call(
        self, name: str, at: Place, tool: str, state: State, model: str | None
    ) -> Iterator[Event]:
        # A call that could not be parsed is stored as a successful call of this tool.
        is_invalid = tool == "invalid"
        meant = str(arguments(state.input).get("tool", tool)) if is_invalid else tool
        call = tool_call(name, at, meant, {} if is_invalid else state.input, model)
        self._branch.stamp(call)
        outcome, by = records.ending_of(state, is_shell=call.command is not None)
        wants_text = (
            self._reading.detailed or call.tool == "Skill" or "commit" in (call.command or "")
        )
        text = records.output_of(state) if wants_text else ""
        call.result = self._reading.result(
            Outcome.FAILED if is_invalid else outcome, text, at.line, by
        )
        if state.status not in ("completed", "error"):
            call.result = UNCONFIRMED
        elif call.tool == "Write" and records.metadata_of(state).exists:
            call.result = replace(call.result, overwrote_unseen=True)
        self._branch.read_output(call, text)
        yield call
        if call.tool == "Skill" and outcome is Outcome.OK:
            yield Guidance(f"{name}:skill", at, text)
        elif call.tool == "AskUserQuestion":
            yield from _answers(call, records.metadata_of(state).answers)


def _answers(call: ToolCall, answers: object) -> Iterator[Guidance]:
    questions = call.args.get("questions")
    if isinstance(questions, list) and isinstance(answers, list):
        for number, (asked, picked) in enumerate(zip(questions, answers, strict=False)):
            text = "\n".join(map(str, picked)) if isinstance(picked, list) else str(picked)
            question = str(arguments(asked).get("question", ""))
            yield Guidance(f"{call.id}:{number}", call.at, text, True, question)


def _id(message: Message, content: str) -> str:
    """A fork gives its copies new ids, but keeps their times."""
    return f"{message.time.created or message.id}-{crc32(content.encode()):08x}"
