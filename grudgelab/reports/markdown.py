"""The audit as Markdown, for a pull request or a job summary."""

from collections.abc import Iterator, Sequence

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import Receipt, RuleResult
from grudgelab.reports import phrases
from grudgelab.reports.markdown_parts import code_span, table_row

_RECEIPTS_PER_RULE = 5
_COLUMNS = ("Verdict", "Rule", "Broken (95% interval)", "Class", "Check", "Also", "Where")


def audit_report(audit: Audit) -> str:
    lines = ["# Rule audit", "", code_span(audit.problem) if audit.problem else audit.headline, ""]
    if audit.corrections:
        lines += [audit.corrections, ""]
    if audit.stale:
        lines += [*(f"- {code_span(str(stale))}" for stale in audit.stale), ""]
    if audit.results:
        lines += [
            table_row(_COLUMNS),
            table_row(["---"] * len(_COLUMNS)),
            *map(_rule_row, audit.results),
            "",
        ]
    receipts = phrases.by_rule(audit.evidence())
    for result in audit.results:
        if result.rule_id in receipts:
            lines += _receipt_section(audit, result, receipts[result.rule_id])
    if audit.notes:
        lines += ["## Skipped", "", *(f"- {code_span(note)}" for note in audit.notes), ""]
    return "\n".join(lines)


def _rule_row(result: RuleResult) -> str:
    check = result.predicate or result.reason
    return table_row(
        [
            result.verdict.value,
            code_span(result.text),
            phrases.rate_of(result) if result.opportunities else "",
            result.kind.replace("_", " "),
            code_span(check) if check else "",
            "; ".join(phrases.asides(result)),
            code_span(f"{result.file}:{result.line}"),
        ]
    )


def _receipt_section(
    audit: Audit, result: RuleResult, receipts: Sequence[Receipt]
) -> Iterator[str]:
    yield from (f"## {code_span(result.text)}", "")
    for receipt in receipts[:_RECEIPTS_PER_RULE]:
        facts = ", ".join(
            [code_span(f"{receipt.file}:{receipt.line}"), *phrases.circumstances(receipt)]
        )
        yield f"- {code_span(receipt.excerpt)}  "
        yield f"  {facts}" + (f": {code_span(receipt.why)}" if receipt.why else "")
    if more := receipts[_RECEIPTS_PER_RULE:]:
        command = phrases.evidence_command(audit.request, result.rule_id)
        yield f"- {len(more):,} more: {code_span(command)}"
    yield ""
