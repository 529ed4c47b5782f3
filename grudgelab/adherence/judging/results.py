"""The values that a judgment is made of. Each names the model, and all their text is scrubbed."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from grudgelab.adherence.judging.spans import Step
from grudgelab.adherence.results import Receipt, RuleResult


class Finding(StrEnum):
    VIOLATED = "violated"
    SUSPECTED = "suspected"
    """The model accused the agent, but its quote is not among the agent's words in the span."""
    KEPT = "kept"
    UNCLEAR = "unclear"
    FAILED = "failed"
    SKIPPED = "skipped"
    """The budget was spent."""


class JudgedVerdict(StrEnum):
    """None equals a mechanical verdict, so that the two cannot be mistaken or added up."""

    VIOLATED = "judged violated"
    SUSPECTED = "judged suspected"
    KEPT = "judged kept"
    NONE = "no verdict"


class JudgedSpan(Struct, frozen=True):
    rule_id: str
    judged_by: str
    finding: Finding
    reason: str
    """The model's, or why there is no answer."""
    session_id: str
    file: str
    line: int
    timestamp: datetime | None
    steps: tuple[Step, ...]
    """What the model is shown."""
    receipt: Receipt | None


class JudgedRule(Struct, frozen=True):
    rule_id: str
    text: str
    judged_by: str
    verdict: JudgedVerdict
    relevant: int
    """The agent's steps from which the spans were picked."""
    spans: int
    violated: int
    suspected: int
    kept: int
    unclear: int
    failed: int
    skipped: int
    file: str
    line: int


def sum_up(rule: RuleResult, model: str, relevant: int, spans: Sequence[JudgedSpan]) -> JudgedRule:
    found = Counter(span.finding for span in spans)
    counts = {finding.value: found[finding] for finding in Finding}
    return JudgedRule(
        rule.rule_id,
        rule.text,
        model,
        _verdict(found),
        relevant,
        len(spans),
        **counts,
        file=rule.file,
        line=rule.line,
    )


def _verdict(found: Counter[Finding]) -> JudgedVerdict:
    if found[Finding.VIOLATED]:
        return JudgedVerdict.VIOLATED
    if found[Finding.SUSPECTED]:
        return JudgedVerdict.SUSPECTED
    unanswered = found[Finding.FAILED] + found[Finding.SKIPPED]
    return JudgedVerdict.KEPT if found[Finding.KEPT] and not unanswered else JudgedVerdict.NONE
