"""The result of an audit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from grudgelab.adherence import ranking
from grudgelab.adherence.gate import Gate, gate
from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Cell, Receipt, RuleResult, Score, Session, Standing
from grudgelab.errors import InputError
from grudgelab.transcripts.tally import Tally
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from grudgelab.adherence.context import Step
    from grudgelab.widgets.explorer import AuditExplorer

JSON_VERSION = 1


@dataclass(frozen=True, repr=False)
class Audit:
    """Which rules were broken, with the proof. As a cell's last line it shows the explorer."""

    request: Request
    results: Sequence[RuleResult]
    """One for each rule, worst first."""
    all_receipts: Sequence[Receipt]
    """By rule and then by time, including those that are not held against the agent."""
    cells: Sequence[Cell]
    audited_sessions: Sequence[Session]
    score: Score
    tally: Tally
    notes: Sequence[str]
    """Whatever was skipped."""
    problem: str | None
    """Why nothing could be checked, if so."""

    @cached_property
    def rules(self) -> "pd.DataFrame":
        return _frame(self.results, RuleResult)

    @cached_property
    def receipts(self) -> "pd.DataFrame":
        """One row for each violation."""
        return _frame(self.evidence(), Receipt).drop(columns="standing")

    @cached_property
    def set_aside(self) -> "pd.DataFrame":
        """Receipts that are no violations, each with its `standing`."""
        return _frame(self.evidence(set_aside=True), Receipt)

    @cached_property
    def applicability(self) -> "pd.DataFrame":
        """Rule by session. Where there is no row, the rule was asleep."""
        return _frame(self.cells, Cell)

    @cached_property
    def sessions(self) -> "pd.DataFrame":
        return _frame(self.audited_sessions, Session)

    @property
    def violations(self) -> int:
        return sum(result.violations for result in self.results)

    @property
    def headline(self) -> str:
        if self.problem:
            return self.problem
        broken = counted(sum(result.violations > 0 for result in self.results), "rule")
        sessions = counted(len(self.audited_sessions), "session")
        return f"{counted(self.violations, 'violation')} of {broken} in {sessions}. {self.score}."

    def evidence(self, rule: str | None = None, *, set_aside: bool = False) -> list[Receipt]:
        """The violations, or the other receipts, of every rule or of those that `rule` selects."""
        ids = {result.rule_id for result in select(self.results, rule)}
        wanted = set(Standing) - {Standing.VIOLATION} if set_aside else {Standing.VIOLATION}
        return [r for r in self.all_receipts if r.standing in wanted and r.rule_id in ids]

    def context(
        self, receipt: "Receipt | pd.Series[Any]", before: int = 6, after: int = 3
    ) -> "list[Step]":
        """The transcript around a receipt, or around a row of `receipts`."""
        from grudgelab.adherence.context import steps_around

        if not isinstance(receipt, Receipt):
            key = receipt.rule_id, receipt.event_id
            receipt = next(r for r in self.all_receipts if (r.rule_id, r.event_id) == key)
        return steps_around(receipt, before, after)

    def rank(
        self, min_support: int = ranking.MIN_SUPPORT, min_violations: int = ranking.MIN_VIOLATIONS
    ) -> "pd.DataFrame":
        return _frame(ranking.rank(self.results, min_support, min_violations), ranking.Ranked)

    def gate(self, max_violations: int | None = None, min_score: float | None = None) -> Gate:
        """Passes only if every file was read, a rule came up and no threshold is broken."""
        return gate(
            self.problem, self.score, self.violations, self.tally, max_violations, min_score
        )

    def to_json(self, gate: Gate | None = None) -> str:
        """The same input always gives the same bytes."""
        body = {"rules": self.results, "receipts": self.evidence()}
        rest = {"set_aside": self.evidence(set_aside=True), "sessions": self.audited_sessions}
        return self.document("audit", gate=gate, **body, **rest)

    def document(self, command: str, **body: Any) -> str:
        """JSON with the summary that every command's output starts with."""
        summary = {"command": command, "version": JSON_VERSION, "problem": self.problem}
        totals = {"score": self.score, "violations": self.violations, "notes": self.notes}
        read = {"read": msgspec.structs.asdict(self.tally)}
        return msgspec.json.encode(summary | totals | read | body).decode()

    def to_markdown(self) -> str:
        from grudgelab.reports.markdown import audit_report

        return audit_report(self)

    def chart(self, by: Literal["session", "week"] | None = None) -> Any:
        """The ranking and the heatmap, by "session" or "week", as an Altair chart."""
        from grudgelab.charts import audit_chart

        return audit_chart(self, by)

    def figure(self, by: Literal["session", "week"] | None = None) -> "Figure":
        """The same as a matplotlib figure, to save or to present."""
        from grudgelab.charts import audit_figure

        return audit_figure(self, by)

    def explore(self) -> "AuditExplorer":
        """The explorer as a widget, whose `selection` holds the receipts that it lists."""
        from grudgelab.widgets.explorer import AuditExplorer

        return AuditExplorer(self)

    def _ipython_display_(self) -> None:
        from grudgelab.widgets.display import show_audit

        show_audit(self)

    def __repr__(self) -> str:
        return "\n".join([self.headline, *self.notes])


def select(results: Iterable[RuleResult], wanted: str | None) -> list[RuleResult]:
    """The rules whose id starts with `wanted`, or else those whose text holds it."""
    results = list(results)
    if not wanted:
        return results
    by_id = [r for r in results if len(wanted) >= 4 and r.rule_id.startswith(wanted)]
    words = wanted.lower().replace("`", "")
    if chosen := by_id or [r for r in results if words in r.text.lower().replace("`", "")]:
        return chosen
    raise InputError(f"No rule has an id that starts with {wanted!r}, or holds those words.")


def _frame(rows: Sequence[Struct], shape: type[Struct]) -> "pd.DataFrame":
    from grudgelab.tables import table

    return table(msgspec.to_builtins(rows, builtin_types=(datetime,)), shape.__struct_fields__)
