"""Running checks over one session."""

from collections.abc import Callable, Mapping
from datetime import datetime
from itertools import count, starmap

import msgspec
from msgspec import Raw

from grudgelab.adherence.scan import Opportunities, Quote, Scan, Stretch
from grudgelab.events.model import Event, Reply, ToolCall
from grudgelab.events.paths import resolve
from grudgelab.events.redaction import scrub
from grudgelab.predicates.checks import KEPT, Check, Status
from grudgelab.predicates.evaluator import Evaluator
from grudgelab.predicates.findings import Findings
from grudgelab.transcripts.claude_code.layout import SessionFiles
from grudgelab.transcripts.claude_code.reader import SessionReader
from grudgelab.transcripts.copies import Lineage


class _Index:
    """What counting needs to know of each of the agent's events."""

    def __init__(self) -> None:
        self.lineage = Lineage()
        self.ids: list[str] = []
        self.times: list[datetime | None] = []
        self.subagents: list[str | None] = []
        self.stretches: list[Stretch] = []
        self.touched: set[tuple[str, str | None]] = set()

    def add(self, events: list[Event]) -> None:
        places = []
        session_id = self.stretches[-1].session_id if self.stretches else None
        for event in events:
            at = event.at
            if isinstance(event, ToolCall):
                if event.reads or event.changes:
                    self.touched.add((event.reads or event.changes[0].path, at.cwd))
            elif type(event) is not Reply:
                continue
            if at.session_id != session_id:
                session_id = at.session_id
                self.stretches.append(Stretch(len(self.ids), session_id, at.project, at.timestamp))
            self.ids.append(event.id)
            self.times.append(at.timestamp)
            self.subagents.append(at.subagent)
            places.append(at)
        self.lineage.include(places)


def scan_session(
    session: SessionFiles,
    checks: Mapping[str, Check],
    progress: Callable[[int], object] | None = None,
) -> Scan:
    reader, index = SessionReader(session, progress=progress), _Index()
    evaluator = Evaluator(tuple(checks.values()))
    for events in reader:
        evaluator.feed(events)
        index.add(events)
    without = reader.subagents_without_rules() if any(index.subagents) else ()
    positions = dict(zip(index.ids, count(), strict=False))
    return Scan(
        lineage=index.lineage,
        tally=reader.tally,
        footprint=evaluator.footprint(),
        ids=index.ids,
        stretches=index.stretches,
        uninstructed=[n for n, by in enumerate(index.subagents) if by in without]
        if without
        else [],
        checks={
            key: _packed(findings, positions, session) if findings.statuses else None
            for key, findings in zip(checks, evaluator.finish(), strict=True)
        },
        packed_times=Raw(msgspec.msgpack.encode(index.times)),
        packed_touched=Raw(msgspec.msgpack.encode(list(starmap(resolve, index.touched)))),
    )


def _packed(findings: Findings, positions: dict[str, int], session: SessionFiles) -> Opportunities:
    packed = Opportunities()
    for event_id, status in findings.statuses.items():
        if status is KEPT:
            packed.kept.append(positions[event_id])
        elif status is Status.UNCLEAR:
            packed.unclear.append(positions[event_id])
        else:
            proof = findings.proofs[event_id]
            at, why = proof.at, proof.why and scrub(proof.why)
            place = session.paths.index(at.file), at.line, at.timestamp, at.subagent
            shown = proof.tool, proof.outcome, proof.excerpt, why
            packed.quotes.append(Quote(positions[event_id], status, *place, *shown))
    return packed
