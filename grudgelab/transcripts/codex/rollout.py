"""Turning one rollout's records into events."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any
from zlib import crc32

from grudgelab.events.model import Compaction, Event, Gap, Interruption, Reply, Usage
from grudgelab.transcripts import files
from grudgelab.transcripts.codex import messages
from grudgelab.transcripts.codex.calls import Calls
from grudgelab.transcripts.codex.format import has_main_file
from grudgelab.transcripts.codex.records import (
    QUIET,
    Git,
    Item,
    OldRecord,
    Record,
    TokenCount,
    WorldState,
    holds_image,
    texts_of,
)
from grudgelab.transcripts.codex.thread import Thread
from grudgelab.transcripts.jsonl import optional
from grudgelab.transcripts.reading import NotUnderstoodError, Reading
from grudgelab.transcripts.sessions import JOINED

_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "tool_search_output")
_NOTHING = Item()
_BATCH = 64
Handler = Callable[[Item, int, object], None]


class Rollout:
    def __init__(self, reading: Reading, path: str) -> None:
        self._reading, self._path = reading, path
        self._thread, self._calls = Thread(reading, path), Calls(reading)
        self._add = self._calls.queue.append
        self._model: str | None = None
        self._repeats: dict[str, int] = {}
        self._rules: str | None = None
        self._last_usage = ""
        self._is_viewing = False

    def events(self) -> Iterator[Event]:
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[Event]]:
        items, notices = self._handlers()
        thread, queue, unknown, line, due = self._thread, self._calls.queue, 0, 0, 2
        is_current = b'"payload"' in files.head(self._path, 128)
        shape: Any = Record if is_current else OldRecord
        for line, record in self._reading.records(self._path, shape):
            item, kind = record.payload or (_NOTHING if is_current else record), record.type
            if thread.is_copying:
                if item.turn_id or not thread.has_dated_turns:
                    thread.follow_copy(item, record.timestamp)
                if thread.has_original and thread.is_copying and kind != "session_meta":
                    self._reading.tally.copies += item.type in _CALLS
                    continue
            if kind == "event_msg":  # Most of these mirror an item.
                handler = notices.get(item.type)
            else:
                kind = item.type if kind == "response_item" else kind or _old_kind(item)
                handler = items.get(kind)
                unknown += handler is None and kind not in QUIET
            if handler:
                handler(item, line, record.timestamp)
                if len(queue) > due:
                    yield self._calls.finished()
                    # Small at first, for a reading that wants only the opening.
                    due = min(2 * due, _BATCH)
        if line and unknown >= line:
            raise NotUnderstoodError("no line in it is a Codex record")
        self._reading.tally.unknown_records += unknown
        yield self._calls.finished(everything=True)

    def _handlers(self) -> tuple[dict[str, Handler], dict[str, Handler]]:
        items: dict[str, Handler] = {
            "session_meta": self._meta,
            "turn_context": self._turn,
            "world_state": self._world,
            "message": self._message,
            "compacted": self._compacted,
            **dict.fromkeys(_CALLS, self._call),
            **dict.fromkeys(_RESULTS, self._calls.answer),
        }
        notices: dict[str, Handler] = {
            "item_completed": self._calls.executed,
            "task_complete": self._calls.stop_waiting,
            "turn_aborted": self._aborted,
        }
        return items, notices | ({"token_count": self._usage} if self._reading.detailed else {})

    def _id(self, kind: str, text: str = "") -> str:
        """The same in every copy, though most messages have no id of their own."""
        thread = self._thread
        owner = thread.id if thread.subagent and not thread.is_copying else thread.lineage
        words = f"{owner}:{kind}:{crc32(text.encode()):x}"
        count = self._repeats[words] = self._repeats.get(words, 0) + 1
        return f"{words}:{count}"

    def _meta(self, meta: Item, line: int, time: object) -> None:
        thread = self._thread
        if not thread.meet(meta, time):
            return
        self._calls.is_paginated = meta.history_mode == "paginated"
        if (git := optional(meta.git, Git)) and not thread.is_copying:
            self._calls.branch.learn(thread.cwd, git.branch)
        if self._reading.wants_instructions and (text := optional(meta.instructions, str)):
            self._rules = messages.own_rules(text)
        if thread.subagent and not has_main_file(self._reading.session):
            # What its parent did, and was allowed to do, is in a file that is not here.
            self._add(Gap(self._id(thread.id), thread.place(line, time)))

    def _turn(self, turn: Item, line: int, time: object) -> None:
        self._thread.enter(turn.cwd)
        self._model = turn.model if isinstance(turn.model, str) else self._model

    def _world(self, world: Item, line: int, time: object) -> None:
        state = optional(world.state, WorldState) if self._reading.wants_instructions else None
        if state and state.agents_md and state.agents_md.text:
            self._rules = self._rules or messages.own_rules(state.agents_md.text)

    def _message(self, message: Item, line: int, time: object) -> None:
        if message.role == "user":
            # Older versions hand over what `view_image` opened as a message from the user.
            has_image = not self._is_viewing and holds_image(message.content)
            self._from_user(texts_of(message.content), has_image, line, time)
        elif message.role == "assistant" and (text := "\n".join(texts_of(message.content))):
            self._record_rules()
            self._is_viewing = False
            reply_id = str(message.id or self._id("reply", text))
            at = self._thread.place(line, time)
            self._add(Reply(reply_id, at, text, self._model, message.phase == "commentary"))

    def _from_user(self, texts: list[str], has_image: bool, line: int, time: object) -> None:
        for text in texts:
            if text.startswith("<environment_context>"):
                self._thread.enter(messages.folder_in(text))
                # Codex records what it loads, so a whole opening with no rules had none.
                self._rules = self._rules or ""
            elif self._reading.wants_instructions and not self._rules:
                self._rules = messages.rules_in(text) or self._rules
        at = self._thread.place(line, time)
        if not at.subagent and (event := messages.user_event("", at, texts, has_image)):
            event.id = self._id(event.kind, "\n".join(texts))
            self._add(event)

    def _record_rules(self) -> None:
        if self._reading.wants_instructions and self._rules is not None and self._thread.project:
            path = f"{self._thread.project}/AGENTS.md"
            self._reading.record_instructions(path, self._rules, JOINED)

    def _call(self, item: Item, line: int, time: object) -> None:
        self._record_rules()
        self._is_viewing = item.name == "view_image"
        self._calls.start(item, self._thread.place(line, time), self._model)

    def _compacted(self, _: Item, line: int, time: object) -> None:
        self._add(Compaction(self._id("compaction"), self._thread.place(line, time)))

    def _aborted(self, _: Item, line: int, time: object) -> None:
        self._calls.stop_waiting()
        if not self._thread.subagent:
            self._add(Interruption(self._id("interruption"), self._thread.place(line, time)))

    def _usage(self, item: Item, line: int, time: object) -> None:
        if self._thread.is_copying or not (count := optional(item.info, TokenCount)):
            return
        # The event repeats, and its running total is what tells one message from the next.
        total, last = count.total_token_usage, count.last_token_usage
        usage_id = f"{self._thread.lineage}:{total.input_tokens}:{total.output_tokens}"
        cached = last.cache_write_input_tokens, last.cached_input_tokens
        fresh = max(last.input_tokens - sum(cached), 0), last.output_tokens
        if usage_id != self._last_usage:
            self._last_usage = usage_id
            self._add(Usage(usage_id, self._thread.place(line, time), *fresh, *cached))


def _old_kind(record: Item) -> str:
    """The lines of the old shape that have no type are its header and its markers of state."""
    if not isinstance(record, OldRecord):
        return ""
    if record.record_type:
        return "state"
    return "session_meta" if record.id and record.timestamp else ""
