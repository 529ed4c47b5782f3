"""Reading one session: its own file and its subagents', merged in the order things happened."""

import heapq
import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice

from msgspec import Struct

from grudgelab.events.model import Event
from grudgelab.transcripts.claude_code.layout import SessionFiles, note_of, subagent_of
from grudgelab.transcripts.claude_code.records import RecordFile, optional
from grudgelab.transcripts.claude_code.translation import SessionState, Translator
from grudgelab.transcripts.tally import Tally

AGENT = "claude-code"
_EARLIEST = datetime.min.replace(tzinfo=UTC)
_GIVEN_NO_RULES = frozenset({"Explore", "Plan"})
_STRETCH_BYTES = 1 << 22
_MERGED_BATCH = 1000


class _SubagentNote(Struct, rename="camel"):
    agent_type: str = ""


class SessionReader:
    """Iterate once, for batches of events. A `detailed` reading adds output and token usage."""

    def __init__(
        self,
        session: SessionFiles,
        *,
        detailed: bool = False,
        first_line: int = 1,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.tally = Tally()
        self._paths, self._first_line, self._progress = session.paths, first_line, progress
        subagent_files = {name: path for path in session.paths if (name := subagent_of(path))}
        name = session.key.rpartition(os.sep)[2]
        self._state = SessionState(name, subagent_files, detailed, self.tally)

    def __iter__(self) -> Iterator[list[Event]]:
        files = list(map(self._file_events, self._paths))
        if len(files) == 1:
            return files[0]
        # Clocks step backwards, so times only interleave files; each file keeps its own order.
        merged = heapq.merge(*map(chain.from_iterable, files), key=_time)
        return iter(lambda: list(islice(merged, _MERGED_BATCH)), [])

    def subagents_without_rules(self) -> set[str]:
        """The subagents that are given no instruction files. Known once the events are read."""
        types = dict(self._state.subagent_types)
        for name, path in self._state.subagent_files.items():
            meta = note_of(path)
            if name not in types and os.access(meta, os.R_OK):
                with open(meta, "rb") as file:
                    types[name] = (
                        optional(file.read(), _SubagentNote) or _SubagentNote()
                    ).agent_type
        return {name for name, kind in types.items() if kind in _GIVEN_NO_RULES}

    def _file_events(self, path: str) -> Iterator[list[Event]]:
        file = RecordFile(path, self.tally, self._first_line)
        translator = Translator(file, self._state)
        while not file.lines.finished:
            start = file.lines.position
            yield translator.translate(max(_STRETCH_BYTES // len(self._paths), 1 << 14))
            if self._progress:
                self._progress(file.lines.position - start)


def _time(event: Event) -> datetime:
    return event.at.timestamp or _EARLIEST
