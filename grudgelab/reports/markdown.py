"""The audit as Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterator, Sequence

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import Receipt, RuleResult
from grudgelab.reports import phrases

_RECEIPTS_PER_RULE = 5
_COLUMNS = ("Verdict", "Rule", "Broken (95% interval)", "Class", "Check", "Also", "Where")


def audit_report(audit: Audit) -> str:
    lines = ["# Rule audit", "", _code(audit.problem) if audit.problem else audit.headline, ""]
    if audit.corrections:
        lines += [audit.corrections, ""]
    if audit.stale:
        lines += [*(f"- {_code(str(stale))}" for stale in audit.stale), ""]
    if audit.results:
        lines += [_row(_COLUMNS), _row(["---"] * len(_COLUMNS)), *map(_rule_row, audit.results), ""]
    receipts = phrases.by_rule(audit.evidence())
    for result in audit.results:
        if result.rule_id in receipts:
            lines += _receipt_section(audit, result, receipts[result.rule_id])
    if audit.notes:
        lines += ["## Skipped", "", *(f"- {_code(note)}" for note in audit.notes), ""]
    return "\n".join(lines)


def _code(text: str) -> str:
    """A code span: the one place where links, images, mentions and HTML all stay text."""
    text = phrases.one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _rule_row(result: RuleResult) -> str:
    check = result.predicate or result.reason
    return _row(
        [
            result.verdict.value,
            _code(result.text),
            phrases.rate_of(result) if result.opportunities else "",
            result.kind.replace("_", " "),
            _code(check) if check else "",
            "; ".join(phrases.asides(result)),
            _code(f"{result.file}:{result.line}"),
        ]
    )


def _receipt_section(
    audit: Audit, result: RuleResult, receipts: Sequence[Receipt]
) -> Iterator[str]:
    yield from (f"## {_code(result.text)}", "")
    for receipt in receipts[:_RECEIPTS_PER_RULE]:
        facts = ", ".join(
            [_code(f"{receipt.file}:{receipt.line}"), *phrases.circumstances(receipt)]
        )
        yield f"- {_code(receipt.excerpt)}  "
        yield f"  {facts}" + (f": {_code(receipt.why)}" if receipt.why else "")
    if more := receipts[_RECEIPTS_PER_RULE:]:
        command = phrases.evidence_command(audit.request, result.rule_id)
        yield f"- {len(more):,} more: {_code(command)}"
    yield ""
