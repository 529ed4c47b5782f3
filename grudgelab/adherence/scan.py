"""Running checks over one session. A scan holds no transcript text but scrubbed excerpts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import starmap

from msgspec import Struct

from grudgelab.events.excerpts import Excerpt
from grudgelab.events.model import Event, Outcome, Reply, ToolCall
from grudgelab.events.paths import resolve
from grudgelab.events.redaction import scrub
from grudgelab.predicates.evaluator import Check, Evaluator
from grudgelab.predicates.findings import KEPT, Findings, Status
from grudgelab.transcripts.claude_code.layout import SessionFiles
from grudgelab.transcripts.claude_code.reader import SessionReader
from grudgelab.transcripts.copies import Lineage
from grudgelab.transcripts.tally import Tally

_BY_THE_AGENT = (ToolCall, Reply)


class Quote(Struct, array_like=True, gc=False):
    event: int
    status: Status
    file: int
    line: int
    subagent: str | None
    tool: str | None
    outcome: Outcome | None
    excerpt: Excerpt
    why: str | None


class Opportunities(Struct, array_like=True, gc=False):
    """Events are named by their position in the scan."""

    kept: list[int] = []
    unclear: list[int] = []
    quotes: list[Quote] = []


class Stretch(Struct, array_like=True, gc=False):
    """The events from `start` on have this session id. Most files have one such stretch."""

    start: int
    session_id: str
    project: str | None


class Scan(Struct, array_like=True, gc=False):
    lineage: Lineage
    tally: Tally
    ids: list[str] = []
    """Of the agent's calls and replies, in order."""
    times: list[datetime | None] = []
    stretches: list[Stretch] = []
    uninstructed: list[int] = []
    """Events of subagents that are given no instruction files."""
    touched: list[str] = []
    """What the file tools touched, which decides the nested rules that were loaded."""
    checks: dict[str, Opportunities | None] = {}
    """By the check's key. None if it never came up."""


def scan_session(
    session: SessionFiles,
    checks: Mapping[str, Check],
    progress: Callable[[int], object] | None = None,
) -> Scan:
    reader = SessionReader(session, progress=progress)
    evaluator = Evaluator(list(checks.values()))
    scan = Scan(Lineage(), reader.tally)
    touched: set[str] = set()
    subagents: list[str | None] = []
    for events in reader:
        for event in events:
            evaluator.feed(event)
        own = [event for event in events if isinstance(event, _BY_THE_AGENT)]
        touched.update(_files_touched(own))
        subagents += [event.at.subagent for event in own]
        _index(scan, own)
    if any(subagents) and (without := reader.subagents_without_rules()):
        scan.uninstructed = [n for n, subagent in enumerate(subagents) if subagent in without]
    scan.touched = sorted(touched)
    positions = dict(zip(scan.ids, range(len(scan.ids)), strict=True))
    for key, findings in zip(checks, evaluator.finish(), strict=True):
        scan.checks[key] = _packed(findings, positions, session) if findings.statuses else None
    return scan


def _files_touched(events: Sequence[Event]) -> Iterator[str]:
    calls = [e for e in events if isinstance(e, ToolCall) and (e.reads or e.changes)]
    return starmap(resolve, {(c.reads or c.changes[0].path, c.at.cwd) for c in calls})


def _index(scan: Scan, events: Sequence[Event]) -> None:
    places = [event.at for event in events]
    session_id = scan.stretches[-1].session_id if scan.stretches else None
    for position, at in enumerate(places, len(scan.ids)):
        if at.session_id != session_id:
            session_id = at.session_id
            scan.stretches.append(Stretch(position, session_id, at.project))
    scan.ids += [event.id for event in events]
    scan.times += [at.timestamp for at in places]
    scan.lineage.include(places)


def _packed(findings: Findings, positions: dict[str, int], session: SessionFiles) -> Opportunities:
    packed = Opportunities()
    for event_id, status in findings.statuses.items():
        position = positions[event_id]
        if status is KEPT:
            packed.kept.append(position)
        elif status is Status.UNCLEAR:
            packed.unclear.append(position)
        else:
            proof = findings.proofs[event_id]
            at, why = proof.at, proof.why and scrub(proof.why)
            place = session.paths.index(at.file), at.line, at.subagent
            quote = Quote(position, status, *place, proof.tool, proof.outcome, proof.excerpt, why)
            packed.quotes.append(quote)
    return packed
