"""From counts to verdicts, receipts and the score."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from math import ceil, floor

from msgspec import Struct

from grudgelab.adherence.counting import RuleCount, Sighting
from grudgelab.adherence.results import Cell, Receipt, RuleResult, Score, Standing, Verdict
from grudgelab.adherence.store import digest
from grudgelab.events.model import STOPPED
from grudgelab.events.redaction import scrub
from grudgelab.rules.model import Kind
from grudgelab.stats import wilson_interval

_CHARACTERS_PER_TOKEN = 4
_VIOLATED, _PASSED = Verdict.VIOLATED.value, Verdict.PASSED.value
_LATEST = datetime.max.replace(tzinfo=UTC)
_VERDICT_ORDER = {verdict: place for place, verdict in enumerate(Verdict)}


class Graded(Struct, frozen=True):
    result: RuleResult
    receipts: list[Receipt]
    cells: list[Cell]


def grade(counts: Collection[RuleCount]) -> list[Graded]:
    """Worst first. The same words in several files get ids that differ by a suffix."""
    uses = Counter(count.rule.id for count in counts)
    graded = [
        _grade(c, c.rule.id if uses[c.rule.id] == 1 else f"{c.rule.id}-{digest(c.file.path)[:4]}")
        for c in counts
    ]
    return sorted(graded, key=_worst_first)


def score(results: Sequence[RuleResult]) -> Score:
    rates = [result.rate for result in results if result.rate is not None]
    # Rounded down, so that 100 always means that nothing was broken.
    value = floor(1000 * (1 - sum(rates) / len(rates)) + 1e-9) / 10 if rates else None
    if value == 100 and any(result.violations for result in results):
        value = 99.9
    return Score(value, len(rates), len(results))


def _worst_first(graded: Graded) -> tuple[int, int, int, str, int]:
    r = graded.result
    support = r.opportunities if r.violations else -r.opportunities
    return _VERDICT_ORDER[r.verdict], -r.violations, support, r.file, r.line


def _grade(count: RuleCount, rule_id: str) -> Graded:
    sightings = sorted([*count.sightings, *count.provisional.values()], key=_in_order)
    receipts = [_receipt(rule_id, sighting) for sighting in sightings]
    standing: dict[Standing, list[Receipt]] = {standing: [] for standing in Standing}
    for receipt in receipts:
        standing[receipt.standing].append(receipt)
    violations = standing[Standing.VIOLATION]
    broken = Counter(receipt.session_id for receipt in violations)
    sanctioned = Counter(receipt.session_id for receipt in standing[Standing.SANCTIONED])
    opportunities = count.kept.copy()
    opportunities.update(broken)
    opportunities.update(sanctioned)
    cells = [
        Cell(
            rule_id, session_id, _VIOLATED if (n := broken.get(session_id, 0)) else _PASSED, n, own
        )
        for session_id, own in opportunities.items()
        if own
    ]
    total = opportunities.total()
    low, high = wilson_interval(len(violations), total)
    rule, tokens = count.rule, ceil(len(count.rule.text) / _CHARACTERS_PER_TOKEN)
    verdict, reason = _verdict(count, len(violations), total)
    result = RuleResult(
        rule_id=rule_id,
        text=rule.text,
        predicate=rule.predicate and scrub(rule.predicate),
        verdict=verdict,
        violations=len(violations),
        opportunities=total,
        rate=len(violations) / total if total else None,
        rate_low=round(low, 6) if total else None,
        rate_high=round(high, 6) if total else None,
        stopped=sum(receipt.stopped for receipt in violations),
        sanctioned=len(standing[Standing.SANCTIONED]),
        unclear=count.unclear,
        not_loaded=len(standing[Standing.NOT_LOADED]),
        overruled=len(standing[Standing.OVERRULED]),
        before_violations=len(standing[Standing.BEFORE]),
        before_opportunities=len(standing[Standing.BEFORE]) + count.kept_before,
        sessions=count.sessions,
        tokens=tokens,
        token_rent=tokens * count.sessions,
        kind=rule.kind.value,
        reason=reason,
        file=count.file.path,
        line=rule.line,
        heading=rule.heading,
        origin=count.file.origin.value,
    )
    return Graded(result, receipts, cells)


def _verdict(count: RuleCount, violations: int, opportunities: int) -> tuple[Verdict, str | None]:
    rule = count.rule
    if rule.predicate is None:
        judgment = rule.kind is Kind.JUDGMENT
        return Verdict.UNENFORCEABLE if judgment else Verdict.NOT_CHECKED, rule.reason
    if opportunities:
        return Verdict.VIOLATED if violations else Verdict.PASSED, None
    if count.unclear:
        return Verdict.NOT_CHECKED, "It came up, but the transcripts never show how that ended."
    if count.sightings or count.provisional or count.kept_before:
        return Verdict.ASLEEP, "It came up only when it was not in force."
    return Verdict.ASLEEP, "It never came up."


def _in_order(sighting: Sighting) -> tuple[datetime, str, int]:
    time = sighting.quote.timestamp or _LATEST
    return time, sighting.file, sighting.quote.line


def _receipt(rule_id: str, sighting: Sighting) -> Receipt:
    quote, session = sighting.quote, sighting.session
    return Receipt(
        rule_id=rule_id,
        session_id=session.session_id,
        file=sighting.file,
        line=quote.line,
        timestamp=quote.timestamp,
        excerpt=quote.excerpt.text,
        outcome=quote.outcome,
        stopped=quote.outcome in STOPPED,
        why=quote.why,
        mark_start=quote.excerpt.start,
        mark_end=quote.excerpt.end,
        tool=quote.tool,
        event_id=sighting.event_id,
        subagent=quote.subagent,
        project=session.project,
        standing=sighting.standing,
    )
