"""An audit's reports for a terminal."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.ranking import Ranked
from grudgelab.adherence.results import Receipt, RuleResult, Verdict
from grudgelab.reports import phrases
from grudgelab.reports.phrases import one_line
from grudgelab.reports.printer import Printer, shortened
from grudgelab.wording import counted

_STYLES = {Verdict.VIOLATED: "bold red", Verdict.PASSED: "bold green"}
_RECEIPTS_PER_RULE = 2
_UNGRADED_SHOWN = 8


class TerminalReport(Printer):
    def __init__(self, audit: Audit, *, color: bool = True) -> None:
        super().__init__(color=color)
        self._audit = audit
        self._abridged: str | None = None

    def audit(self, *, everything: bool = False) -> None:
        receipts = phrases.by_rule(self._audit.evidence())
        for verdict, results in phrases.by_verdict(self._audit.results).items():
            title = f"{verdict.value.capitalize()} ({len(results)})"
            self._console.print(Text(title, _STYLES.get(verdict, "bold")), end="\n\n")
            shown = results if everything or verdict in _STYLES else results[:_UNGRADED_SHOWN]
            for result in shown:
                self._rule(result, receipts.get(result.rule_id, []), _RECEIPTS_PER_RULE)
            if hidden := len(results) - len(shown):
                self._indented(Text(f"and {hidden:,} more, which --all lists", "dim"), 2)
                self._console.print()
        self._summary()

    def evidence(self, receipts: Sequence[Receipt], limit: int) -> None:
        groups = phrases.by_rule(receipts)
        for result in self._audit.results:
            if result.rule_id in groups or len(self._audit.results) == 1:
                self._rule(result, groups.get(result.rule_id, []), limit)
        self._summary()

    def rank(self, ranked: Sequence[Ranked]) -> None:
        table = Table("Id", "Rule", "Broken (95% interval)", "Confidence", box=None, pad_edge=False)
        table.columns[0].no_wrap = True
        bucket = None
        for entry in ranked:
            if entry.bucket is not bucket:
                bucket = entry.bucket
                table.add_row()
                table.add_row("", Text(bucket.value.replace("_", " ").capitalize(), "bold"))
            rate = phrases.rate(
                entry.violations, entry.opportunities, entry.rate_low, entry.rate_high
            )
            confidence = entry.confidence.replace("insufficient_data", "none")
            table.add_row(Text(entry.rule_id, "dim"), Text(shortened(entry.text)), rate, confidence)
        if ranked:
            self._console.print(table, "")
        self._summary()

    def _rule(self, result: RuleResult, receipts: Sequence[Receipt], limit: int) -> None:
        self._indented(Text(shortened(result.text), "bold"), 2)
        for line in _details(result):
            self._indented(line, 4)
        kind = result.kind.replace("_", " ")
        self._place(f"    {result.rule_id}, {kind}, ", result.file, result.line)
        for receipt in receipts[: limit or None]:
            self._receipt(receipt)
        if limit and len(receipts) > limit:
            self._indented(Text(f"and {len(receipts) - limit:,} more", "dim"), 4)
            self._abridged = self._abridged or result.rule_id
        self._console.print()

    def _summary(self) -> None:
        if self._abridged:
            command = phrases.evidence_command(self._audit.request, self._abridged)
            self._console.print(Text(f"All receipts of a rule: {command}", "dim"), soft_wrap=True)
        self._notes([*self._audit.notes, *self._audit.remarks])
        if not self._audit.problem:
            read = counted(self._audit.tally.files, "transcript file")
            self._console.print(
                Text.assemble((self._audit.headline, "bold"), f" Read {read}."), soft_wrap=True
            )


def _details(result: RuleResult) -> Iterator[Text]:
    outcome = f"broken {phrases.rate_of(result)}" if result.opportunities else result.reason or ""
    yield Text(one_line("; ".join(filter(None, [outcome.rstrip("."), *phrases.asides(result)]))))
    if result.predicate:
        yield Text(one_line(result.predicate), "cyan")
