"""A list of rules, and a backtest, for a terminal."""

from collections.abc import Sequence

from rich.text import Text

from grudgelab.adherence.backtest import Backtest
from grudgelab.adherence.listing import ListedRule, RuleList
from grudgelab.adherence.results import Receipt
from grudgelab.reports import phrases
from grudgelab.reports.phrases import one_line
from grudgelab.reports.printer import Printer, shortened


class CorrectingReport(Printer):
    def rules(self, listing: RuleList, shown: Sequence[ListedRule]) -> None:
        for rule in shown:
            self._rule(rule)
        self._notes([*listing.notes, *listing.remarks])
        self._console.print(Text(listing.headline, "bold"))

    def backtest(self, tried: Backtest, limit: int) -> None:
        if tried.rule:
            self._console.print(Text(shortened(tried.rule.text), "bold"))
            self._indented(Text(f"now:   {one_line(tried.rule.predicate or 'no check')}"), 2)
        self._indented(Text(f"tried: {one_line(tried.result.predicate or '')}", "cyan"), 2)
        self._console.print()
        for title, receipts in tried.lists.items():
            if receipts:
                self._receipts(title, receipts, limit)
        self._notes([*tried.notes, *map(str, tried.stale)])
        self._console.print(Text(tried.headline, "bold"), soft_wrap=True)

    def _rule(self, rule: ListedRule) -> None:
        self._console.print(Text(shortened(rule.text), "bold"))
        if rule.predicate:
            self._indented(Text(one_line(rule.predicate), "cyan"), 2)
        else:
            self._indented(Text(one_line(f"No check. {rule.reason or ''}")), 2)
        corrected = phrases.correction(rule.correction, rule.drafted_by)
        partly = phrases.partly_checked(rule.left_out)
        facts = filter(None, [rule.rule_id, rule.kind.replace("_", " "), corrected, partly])
        self._place(f"  {', '.join(facts)}, ", rule.file, rule.line)
        self._console.print()

    def _receipts(self, title: str, receipts: Sequence[Receipt], limit: int) -> None:
        self._console.print(Text(f"{title} ({len(receipts):,})", "bold"))
        shown = receipts[::-1][: limit or None]
        for receipt in shown:
            self._receipt(receipt)
        if more := len(receipts) - len(shown):
            self._indented(Text(f"and {more:,} more, which --limit 0 lists", "dim"), 4)
        self._console.print()
