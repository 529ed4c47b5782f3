"""The audit explorer: from a rule, to its receipts, to the transcript."""

from datetime import datetime
from typing import TYPE_CHECKING

import ipywidgets
import msgspec

from grudgelab.adherence import auditing
from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import Receipt, RuleResult
from grudgelab.charts.overview import Overview
from grudgelab.errors import GrudgelabError
from grudgelab.widgets.chart_view import ChartView
from grudgelab.widgets.controls import Controls
from grudgelab.widgets.evidence import Evidence
from grudgelab.widgets.markup import asset
from grudgelab.widgets.paging import Page
from grudgelab.widgets.panel import Panel
from grudgelab.widgets.status import Status

if TYPE_CHECKING:
    import pandas as pd

_RULES_PER_PAGE = 24


class _Summary(Panel):
    """Each explorer has one, so it brings the style sheet."""

    _css = asset("report.css") + asset("explorer.css")


class AuditExplorer(ipywidgets.VBox):  # type: ignore[misc]
    """`audit` is the audit on show, and `selection` the receipts that are listed."""

    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self.summary, self.status, self.unchecked = _Summary(), Status(), Panel()
        guard = self.status.guard
        self.controls = Controls(audit.request, self._audit_again, guard(self._draw))
        self.chart = ChartView(self.status, self._pick)
        self.chart_footer = Panel(turn=guard(self._pick))
        self.evidence = Evidence(self.status, lambda: self._pick(self._page.index))
        self._progress = ipywidgets.Output()
        self._page: Page[RuleResult] = Page([], _RULES_PER_PAGE)
        self._draw()
        top = [self.summary, self.controls, self.status, self._progress]
        super().__init__([*top, self.chart, self.chart_footer, self.evidence, self.unchecked])
        self.add_class("gl-view").add_class("gl-explorer")

    @property
    def selection(self) -> "pd.DataFrame":
        """Every page of the listed receipts, the latest first."""
        from grudgelab.tables import table

        rows = msgspec.to_builtins(self.evidence.page.everything, builtin_types=(datetime,))
        return table(rows, Receipt.__struct_fields__)

    def __repr__(self) -> str:
        return f"AuditExplorer: {self.audit.headline}"

    def _audit_again(self) -> None:
        self.status.say("Auditing…")
        # The engine's progress bar would otherwise go to the log console.
        with self._progress:
            self.status.guard(self._load)()

    def _load(self) -> None:
        try:
            audit = auditing.audit(**self.controls.arguments)
        except GrudgelabError as error:
            self._keep_previous(str(error))
            return
        if audit.problem and not audit.audited_sessions and not self.audit.problem:
            self._keep_previous(audit.problem)
            return
        self.audit = audit
        self._draw()
        self.status.html = ""

    def _keep_previous(self, message: str) -> None:
        self.status.say(f"{message} Still showing the previous result.", error=True)

    def _draw(self) -> None:
        verdict, by = self.controls.verdict.value, self.controls.by.value or None
        overview = self._overview = Overview(self.audit, by)
        charted = [r for r in overview.charted if verdict in ("", r.verdict)]
        unchecked = [r for r in overview.unchecked if verdict in ("", r.verdict)]
        picked = self._page.current and self._page.current.rule_id
        index = next((i for i, result in enumerate(charted) if result.rule_id == picked), 0)
        self._page = Page(charted, _RULES_PER_PAGE, index)
        self.controls.choosing.value |= bool(self.audit.problem)
        self.summary.show("summary", audit=self.audit, live=False)
        self.unchecked.show("unchecked", results=unchecked)
        self.evidence.load(overview)
        self._draw_page()
        self._pick(index)

    def _draw_page(self) -> None:
        self.chart.sheet = msgspec.to_builtins(self._overview.sheet(self._page.items))
        asked, verdict = self.controls.by.value, self.controls.verdict.value
        self.chart_footer.show(
            "chart_footer", page=self._page, overview=self._overview, asked=asked, verdict=verdict
        )

    def _pick(self, index: int, column: int | None = None) -> None:
        start, self._page = self._page.start, self._page.at(index)
        if self._page.start != start:
            self._draw_page()
        self.chart.picked = {"start": self._page.start, "index": self._page.index, "column": column}
        self.evidence.show(self._page.current, column)
