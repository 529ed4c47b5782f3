"""From counts to verdicts, receipts and the score."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from math import floor

from msgspec import Struct

from grudgelab.adherence.counting import RuleCount, Sighting
from grudgelab.adherence.results import Cell, Receipt, RuleResult, Score, Standing, Verdict
from grudgelab.adherence.store import digest
from grudgelab.events.model import STOPPED
from grudgelab.events.redaction import scrub
from grudgelab.rules.corrections.model import Correction, State
from grudgelab.rules.model import Kind
from grudgelab.rules.tokens import estimated_tokens
from grudgelab.stats import wilson_interval

_VIOLATED, _PASSED = Verdict.VIOLATED.value, Verdict.PASSED.value
_LATEST = datetime.max.replace(tzinfo=UTC)
_VERDICT_ORDER = {verdict: place for place, verdict in enumerate(Verdict)}


class Graded(Struct, frozen=True):
    result: RuleResult
    receipts: list[Receipt]
    cells: list[Cell]


def grade(counts: Collection[RuleCount]) -> list[Graded]:
    """Worst first."""
    ids = distinct_ids([(count.file.path, count.rule.id) for count in counts])
    return sorted(map(grade_rule, counts, ids), key=_worst_first)


def distinct_ids(rules: Sequence[tuple[str, str]]) -> list[str]:
    """From each rule's file and id. The same words in several files get a suffix."""
    uses = Counter(rule_id for _, rule_id in rules)
    return [own if uses[own] == 1 else f"{own}-{digest(path)[:4]}" for path, own in rules]


def correction_fields(correction: Correction | None) -> tuple[str | None, str | None]:
    """What was done to the rule, and which model drafted the predicate that is in use."""
    if correction is None or correction.state is None:
        return None, None
    in_use = correction.state in (State.PINNED, State.ADDED)
    model = correction.entry.drafted_by if in_use else None
    return correction.state.value, model and scrub(model)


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


def grade_rule(count: RuleCount, rule_id: str) -> Graded:
    sightings = sorted([*count.sightings, *count.provisional.values()], key=_in_order)
    wrong = frozenset(count.correction.entry.wrong if count.correction else ())
    receipts = [_receipt(rule_id, sighting, wrong) for sighting in sightings]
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
    rule, has_prose = count.rule, not count.correction or count.correction.entry.rule_file
    tokens = estimated_tokens(rule.text) if has_prose else 0
    verdict, reason = _verdict(count, len(violations), total, len(standing[Standing.WRONG]))
    correction, drafted_by = correction_fields(count.correction)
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
        correction=correction,
        drafted_by=drafted_by,
        marked_wrong=len(standing[Standing.WRONG]),
        left_out=rule.left_out,
    )
    return Graded(result, receipts, cells)


def _verdict(
    count: RuleCount, violations: int, opportunities: int, wrong: int
) -> tuple[Verdict, str | None]:
    rule = count.rule
    if rule.predicate is None and not count.has_witness:
        judgment = rule.kind is Kind.JUDGMENT and not (count.correction and count.correction.state)
        return Verdict.UNENFORCEABLE if judgment else Verdict.NOT_CHECKED, rule.reason
    if opportunities:
        return Verdict.VIOLATED if violations else Verdict.PASSED, None
    if count.unclear:
        return Verdict.NOT_CHECKED, "It came up, but the transcripts never show how that ended."
    if wrong:
        return Verdict.ASLEEP, "It came up only in receipts that are marked as wrong."
    if count.sightings or count.provisional or count.kept_before:
        return Verdict.ASLEEP, "It came up only when it was not in force."
    return Verdict.ASLEEP, "It never came up."


def _in_order(sighting: Sighting) -> tuple[datetime, str, int]:
    time = sighting.quote.timestamp or _LATEST
    return time, sighting.file, sighting.quote.line


def _receipt(rule_id: str, sighting: Sighting, wrong: frozenset[str]) -> Receipt:
    quote, session = sighting.quote, sighting.session
    is_wrong = sighting.event_id in wrong and sighting.standing is Standing.VIOLATION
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
        standing=Standing.WRONG if is_wrong else sighting.standing,
        agent=session.agent,
    )
