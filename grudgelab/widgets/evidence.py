"""One rule's details, its receipts, and the transcript around the open receipt."""

from collections.abc import Callable

import ipywidgets

from grudgelab.adherence.results import Receipt, RuleResult, Standing
from grudgelab.charts.overview import Overview
from grudgelab.errors import GrudgelabError
from grudgelab.reports import phrases
from grudgelab.widgets.paging import Page
from grudgelab.widgets.panel import Panel
from grudgelab.widgets.status import Status

_RECEIPTS_PER_PAGE = 6


class Evidence(ipywidgets.Box):  # type: ignore[misc]
    def __init__(self, status: Status, on_whole_rule: Callable[[], None]) -> None:
        self.page: Page[Receipt] = Page([], _RECEIPTS_PER_PAGE)
        self.details = Panel(whole_rule=status.guard(lambda _: on_whole_rule()))
        self.receipts = Panel(open=status.guard(self.open_receipt), tab=status.guard(self.switch))
        self.transcript = Panel()
        super().__init__([self.details, self.receipts, self.transcript])
        self.add_class("gl-evidence")

    def load(self, overview: Overview) -> None:
        self._overview = overview
        self._by_rule = phrases.by_rule(overview.audit.all_receipts)

    def show(self, result: RuleResult | None, column: int | None = None) -> None:
        self.layout.display = None if result else "none"
        if result is None:
            self.page = Page([], _RECEIPTS_PER_PAGE)
            return
        receipts, tile = self._by_rule.get(result.rule_id, []), None
        if column is not None:
            sessions = self._overview.columns[column].session_ids
            receipts = [receipt for receipt in receipts if receipt.session_id in sessions]
            tile = self._overview.tiles(result.rule_id)[column]
        violations = [r for r in receipts if r.standing is Standing.VIOLATION]
        self._tabs = violations, [r for r in receipts if r.standing is not Standing.VIOLATION]
        self._status = tile.status if tile else result.verdict
        self.details.show("details", result=result, tile=tile)
        self.switch(0)

    def switch(self, tab: int) -> None:
        """To the violations (0), or to the receipts that were set aside (1)."""
        self._tab = tab
        self.page = Page(self._tabs[tab], _RECEIPTS_PER_PAGE)
        self.open_receipt(0)

    def open_receipt(self, index: int) -> None:
        self.page = self.page.at(index)
        self.receipts.show(
            "receipts", page=self.page, tabs=self._tabs, tab=self._tab, status=self._status
        )
        receipt, steps, error = self.page.current, [], None
        try:
            steps = self._overview.audit.context(receipt) if receipt else []
        except GrudgelabError as gone:
            error = str(gone)
        self.transcript.show("transcript", receipt=receipt, steps=steps, error=error)
