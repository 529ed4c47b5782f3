"""How judgments and drafts are worded. Each always names its model."""

from grudgelab.adherence.drafting.drafts import Draft, Drafts, Status
from grudgelab.adherence.judging.judgment import Judgment
from grudgelab.adherence.judging.results import Finding, JudgedRule, JudgedSpan, JudgedVerdict
from grudgelab.reports import phrases
from grudgelab.reports.outline import Item, Outline
from grudgelab.wording import counted

_RECEIPTS_PER_DRAFT = 5
_UNDECIDED_SHOWN = 8


def judgment_outline(judgment: Judgment, *, everything: bool = True) -> Outline:
    spans: dict[str, list[JudgedSpan]] = {}
    for span in judgment.all_spans:
        spans.setdefault(span.rule_id, []).append(span)
    shown, notes = judgment.results, judgment.notes
    decided = sum(result.verdict is not JudgedVerdict.NONE for result in shown)
    if not everything and (hidden := len(shown[decided + _UNDECIDED_SHOWN :])):
        shown = shown[:-hidden]
        notes.insert(0, f"And {hidden:,} more with no verdict, which --all lists.")
    items = [_judged(result, spans.get(result.rule_id, [])) for result in shown]
    headline = f"{judgment.headline} A model's opinion is no part of the score or of a gate."
    return Outline("Judged by", judgment.judged_by, items, notes, headline)


def _judged(result: JudgedRule, spans: list[JudgedSpan]) -> Item:
    counts = [f"{n:,} {finding}" for finding in Finding if (n := getattr(result, finding))]
    sample = f"{counted(result.spans, 'span')} from {counted(result.relevant, 'relevant step')}"
    basis = f"{', '.join(counts)} of {sample}" if spans else "no relevant step was found"
    suspicions = [
        (f"Suspected, but its quote was not found: {s.reason}", s.file, s.line)
        for s in spans
        if s.finding is Finding.SUSPECTED
    ]
    receipts = [span.receipt for span in spans if span.receipt]
    status = f"{result.verdict}: {basis}"
    return Item(result.text, result.file, result.line, status, None, (), receipts, suspicions)


def drafts_outline(drafts: Drafts) -> Outline:
    """It has an item for each of `drafts.asked`."""
    spent = {draft.reason for draft in drafts.results if draft.status is Status.SKIPPED}
    items, notes = list(map(_drafted, drafts.asked)), [*spent, *drafts.notes]
    return Outline("Drafted by", drafts.drafted_by, items, notes, drafts.headline)


def _drafted(draft: Draft) -> Item:
    rule = draft.rule.text, draft.rule.file, draft.rule.line
    if (tried := draft.backtest) is None:
        return Item(*rule, draft.status.value, None, [draft.reason])
    found = f"broken {phrases.rate_of(tried.result)}"
    found = found if tried.opportunities else "it never came up, so it is untested"
    latest = list(tried.receipts[-_RECEIPTS_PER_DRAFT:])[::-1]
    return Item(
        *rule, f"drafted; in its backtest, {found}", tried.predicate, [draft.reason], latest
    )
