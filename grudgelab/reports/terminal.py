"""Reports for a terminal. Text from files is added as `Text`, so it is never read as markup."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.ranking import Ranked
from grudgelab.adherence.results import Receipt, RuleResult, Verdict
from grudgelab.reports import phrases
from grudgelab.reports.phrases import one_line
from grudgelab.wording import counted

_STYLES = {Verdict.VIOLATED: "bold red", Verdict.PASSED: "bold green"}
_RECEIPTS_PER_RULE = 2
_UNGRADED_SHOWN = 8
_LONGEST_RULE = 300


class TerminalReport:
    def __init__(self, audit: Audit, *, color: bool = True) -> None:
        self._audit = audit
        self._abridged: str | None = None
        self._console = Console(highlight=False, color_system="auto" if color else None)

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
            table.add_row(Text(entry.rule_id, "dim"), Text(_short(entry.text)), rate, confidence)
        if ranked:
            self._console.print(table, "")
        self._summary()

    def _indented(self, text: Text, depth: int) -> None:
        for line in text.wrap(self._console, max(self._console.width - depth, 20)):
            line.rstrip()
            self._console.print(Text(" " * depth) + line, soft_wrap=True)

    def _rule(self, result: RuleResult, receipts: Sequence[Receipt], limit: int) -> None:
        self._indented(Text(_short(result.text), "bold"), 2)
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

    def _receipt(self, receipt: Receipt) -> None:
        before, offence, after = map(one_line, receipt.parts)
        self._indented(Text.assemble("> ", before, (offence, "bold red underline"), after), 4)
        facts = ", ".join(phrases.circumstances(receipt))
        self._indented(Text(one_line(f"{facts}. {receipt.why or ''}".strip(". ")), "dim"), 6)
        self._place("      ", receipt.file, receipt.line)

    def _place(self, lead: str, file: str, line: int) -> None:
        # Left for the terminal to wrap, so that the path can be copied and clicked.
        place = one_line(f"{lead}{phrases.short_path(file)}:{line}")
        self._console.print(Text(place, "dim"), soft_wrap=True)

    def _summary(self) -> None:
        if self._abridged:
            command = phrases.evidence_command(self._audit.request, self._abridged)
            self._console.print(Text(f"All receipts of a rule: {command}", "dim"), soft_wrap=True)
        for note in self._audit.notes:
            self._console.print(Text(one_line(phrases.short_path(note)), "yellow"), soft_wrap=True)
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


def _short(text: str) -> str:
    return one_line(text if len(text) <= _LONGEST_RULE else f"{text[:_LONGEST_RULE]}…")
