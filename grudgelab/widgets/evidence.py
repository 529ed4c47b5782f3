"""One rule's details, its receipts, and the transcript around the open receipt."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import ipywidgets

from grudgelab.adherence.advising import advise
from grudgelab.adherence.backtest import Backtest
from grudgelab.adherence.results import Receipt, RuleResult, Standing, Verdict
from grudgelab.charts.overview import Overview
from grudgelab.errors import GrudgelabError
from grudgelab.reports import phrases
from grudgelab.widgets.background import Background
from grudgelab.widgets.browsing.session import SessionView
from grudgelab.widgets.editor import Editor
from grudgelab.widgets.hook_preview import HookPreview
from grudgelab.widgets.paging import Page
from grudgelab.widgets.panel import Panel
from grudgelab.widgets.scar_maker import ScarMaker

_RECEIPTS_PER_PAGE = 6


class Evidence(ipywidgets.Box):  # type: ignore[misc]
    """While the editor is open, the receipts are those of the predicate that is typed."""

    def __init__(
        self,
        on_whole_rule: Callable[[], None],
        on_correct: Callable[[], None],
        go: Callable[[str], None] | None,
    ) -> None:
        """`on_correct` is called after a correction is saved. `go` opens a tab of the lab."""
        self.page: Page[Receipt] = Page([], _RECEIPTS_PER_PAGE)
        self.rule: RuleResult | None = None
        self._on_correct, self._go, self.work = on_correct, go, Background()
        self.status = self.work.status
        guard = self.status.guard
        self.hook = HookPreview(self.work)
        self.details = Panel(
            hook=guard(self._preview_hook),
            whole_rule=guard(lambda _: on_whole_rule()),
            edit=guard(lambda _: self.edit(self.rule)),
        )
        self.editor = Editor(self.status, self._show_tried, self._saved, on_whole_rule)
        self.receipts = Panel(open=guard(self.open_receipt), tab=guard(self.switch))
        self.transcript = Panel(
            mark=guard(self._mark),
            unmark=guard(self._unmark),
            scar=guard(self._offer_scar),
            browse=guard(self._browse),
        )
        self.scar_maker = ScarMaker()
        self.whole_session: SessionView | None = None
        self._below = ipywidgets.VBox().add_class("gl-below")
        across = [self.details, self.editor, self.work, self.hook, self.scar_maker, self._below]
        super().__init__([*across, self.receipts, self.transcript])
        self.add_class("gl-evidence")

    def load(self, overview: Overview) -> None:
        self._overview, self._audit = overview, overview.audit
        self.scar_maker.follow(self._audit)
        self._by_rule = phrases.by_rule(self._audit.all_receipts)
        self.advice = {advice.rule_id: advice for advice in advise(self._audit).results}

    def show(self, rule: RuleResult | None, column: int | None = None) -> None:
        self.editor.close_form()
        self.layout.display = None if rule else "none"
        if rule is None:
            self.rule, self.page = None, Page([], _RECEIPTS_PER_PAGE)
            return
        receipts, tile = self._by_rule.get(rule.rule_id, []), None
        if column is not None:
            sessions = self._overview.columns[column].session_ids
            receipts = [receipt for receipt in receipts if receipt.session_id in sessions]
            tile = self._overview.tiles(rule.rule_id)[column]
        violations = [r for r in receipts if r.standing is Standing.VIOLATION]
        others = [r for r in receipts if r.standing is not Standing.VIOLATION]
        self._show_details(rule, tile, editing=False)
        tabs = {"Violations": violations, "Set aside": others}
        self._list(tabs, tile.status if tile else rule.verdict)

    def edit(self, rule: RuleResult | None) -> None:
        """With no rule, a new check."""
        self.layout.display = None
        self._show_details(rule, None, editing=True)
        self._list({"Caught": []}, None)
        self.editor.open_form(self._audit, rule)

    def switch(self, tab: int) -> None:
        self._tab = min(tab, len(self._tabs) - 1)
        self.page = Page(list(self._tabs.values())[self._tab], _RECEIPTS_PER_PAGE)
        self.open_receipt(0)

    def open_receipt(self, index: int) -> None:
        self.page, title = self.page.at(index), list(self._tabs)[self._tab]
        self.receipts.show(
            "receipts", page=self.page, tabs=self._tabs, title=title, verdict=self._verdict
        )
        receipt, steps, error = self.page.current, [], None
        try:
            steps = self._audit.context(receipt) if receipt else []
        except GrudgelabError as gone:
            error = str(gone)
        values = {"steps": steps, "error": error, "title": title, "editing": self._editing}
        self.transcript.show("transcript", receipt=receipt, **values)

    def _show_details(self, rule: RuleResult | None, tile: object, *, editing: bool) -> None:
        self.rule, self._editing, self.status.html = rule, editing, ""
        self.hook.hide()
        advice = self.advice[rule.rule_id] if rule else None
        self.details.show("details", result=rule, tile=tile, advice=advice, editing=editing)

    def _list(self, tabs: Mapping[str, Sequence[Receipt]], verdict: Verdict | None) -> None:
        """`verdict` explains an empty list."""
        self._tabs, self._verdict = tabs, verdict
        self.switch(0)

    def _show_tried(self, tried: Backtest) -> None:
        tabs = {title: receipts[::-1] for title, receipts in tried.lists.items() if receipts}
        self._list(tabs or {"Caught": []}, tried.result.verdict)

    def _preview_hook(self, _value: object) -> None:
        self.hook.preview(self._audit, self.rule)

    def _offer_scar(self, _value: object) -> None:
        if receipt := self.page.current:
            self.scar_maker.offer(self._audit, receipt)

    def _browse(self, _value: object) -> None:
        if self._go:
            self._go("transcripts")
        elif receipt := self.page.current:
            self.whole_session = self.whole_session or SessionView(can_close=True)
            self._below.children = (self.whole_session,)
            self.whole_session.open_at(self._audit, receipt)

    def _mark(self, event_id: str, *, wrong: bool = True) -> None:
        # A second click can arrive after the first has moved the receipt to the other list.
        if (receipt := self.page.current) and receipt.event_id == event_id:
            tab, index = self._tab, self.page.index
            self._saved(self._audit.mark_wrong(receipt, wrong=wrong))
            self.switch(tab)
            self.open_receipt(index)

    def _unmark(self, event_id: str) -> None:
        self._mark(event_id, wrong=False)

    def _saved(self, path: Path) -> None:
        self.editor.close_form()
        self._on_correct()
        self.status.say(f"Saved to {path}.", "done")
