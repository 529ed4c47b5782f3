"""What every drawing of an audit shows: a row for each checked rule, and its heatmap cells."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from math import ceil
from operator import attrgetter
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import RuleResult, Verdict
from grudgelab.charts.columns import columns
from grudgelab.charts.style import CELL_HEIGHTS, SIGNS
from grudgelab.reports import phrases
from grudgelab.wording import counted

_LONGEST_LABEL = 240
_MOST_TICKS = 4
_MOST_WIDE_COLUMNS = 14
_DIGITS_ACROSS = 44
_FAINTEST = 0.4


class Row(Struct, frozen=True):
    row: int
    rule_id: str
    label: str
    verdict: Verdict
    badge: str
    count: str
    rate: float | None
    low: float | None
    high: float | None
    summary: str


class Tile(Struct, frozen=True, gc=False):
    row: int
    column: int
    status: Verdict
    violations: int
    opportunities: int
    strength: float
    summary: str


class Axis(Struct, frozen=True):
    title: str
    ticks: list[str]
    """One for each column; most are empty when there are many."""
    first_align: Literal["left", "center"]
    """Centred on a narrow column, the first tick would run into the panel beside it."""


class Sheet(Struct, frozen=True):
    """Some of the rules, ready to draw."""

    rows: list[Row]
    tiles: list[Tile]
    axis: Axis
    numbered: list[Tile]
    """The violated tiles, if they are wide enough to hold their counts."""


class Overview:
    def __init__(self, audit: Audit, by: str | None = None) -> None:
        self.audit = audit
        self.unit, self.columns = columns(audit.audited_sessions, by)
        # With a problem nothing was checked, and rows of sleeping rules would look clean.
        self.charted = [r for r in audit.results if r.verdict in CELL_HEIGHTS and not audit.problem]
        self.unchecked = [r for r in audit.results if r.verdict not in CELL_HEIGHTS]
        self._cells = {key: list(run) for key, run in groupby(audit.cells, attrgetter("rule_id"))}
        self._column_of = {s: i for i, c in enumerate(self.columns) for s in c.session_ids}
        self._uses = Counter(result.text for result in audit.results)

    def sheet(self, results: Sequence[RuleResult]) -> Sheet:
        rows = [self._row(row, result) for row, result in enumerate(results)]
        tiles = [tile for row in rows for tile in self.tiles(row.rule_id, row.row)]
        digits = len(str(max((tile.violations for tile in tiles), default=0)))
        roomy = digits * len(self.columns) <= _DIGITS_ACROSS
        numbered = [tile for tile in tiles if roomy and tile.violations]
        return Sheet(rows, tiles, self._axis(), numbered)

    def tiles(self, rule_id: str, row: int = 0) -> list[Tile]:
        """One for each column."""
        broken, total = [0] * len(self.columns), [0] * len(self.columns)
        for cell in self._cells.get(rule_id, ()):
            column = self._column_of[cell.session_id]
            broken[column] += cell.violations
            total[column] += cell.opportunities
        return [_tile(row, i, broken[i], total[i], c.name) for i, c in enumerate(self.columns)]

    def left_out(self, drawn: int) -> str:
        """Names the rules that a drawing of the first `drawn` does not show."""
        rest = Counter(result.verdict for result in [*self.charted[drawn:], *self.unchecked])
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.items())
        return f"Not drawn: {counted(rest.total(), 'rule')} ({counts})." if rest else ""

    @property
    def why_empty(self) -> str:
        return self.audit.problem or f"No rule here could be checked. {self.left_out(0)}"

    def _row(self, row: int, result: RuleResult) -> Row:
        label = result.text[:_LONGEST_LABEL].replace("`", "").replace("**", "")
        if self._uses[result.text] > 1:
            label = f"{PurePath(result.file).parent.name}: {label}"
        return Row(
            row=row,
            rule_id=result.rule_id,
            label=" ".join(phrases.printable(label).split()),
            verdict=result.verdict,
            badge=f"{SIGNS[result.verdict]} {result.verdict}",
            count=f"{result.violations:,} of {result.opportunities:,}"
            if result.opportunities
            else "",
            rate=result.rate,
            low=result.rate_low,
            high=result.rate_high,
            summary=phrases.one_line(result.reason or phrases.rate_of(result)),
        )

    def _axis(self) -> Axis:
        step = ceil(len(self.columns) / _MOST_TICKS)
        ticks = ["" if i % step else column.tick for i, column in enumerate(self.columns)]
        is_narrow = len(ticks) > _MOST_WIDE_COLUMNS
        return Axis(f"Where it came up: {self._span()}", ticks, "left" if is_narrow else "center")

    def _span(self) -> str:
        years = sorted({s.started.year for s in self.audit.audited_sessions if s.started})
        span = " to ".join(map(str, dict.fromkeys(years[:1] + years[-1:])))
        active = "" if self.unit == "session" else " with sessions"
        return ", ".join(filter(None, [counted(len(self.columns), self.unit) + active, span]))


def _tile(row: int, column: int, broken: int, total: int, name: str) -> Tile:
    status = Verdict.VIOLATED if broken else Verdict.PASSED if total else Verdict.ASLEEP
    strength = round(_FAINTEST + (1 - _FAINTEST) * broken / total, 2) if broken else 1
    count = f", broken {broken:,} of {total:,}" if total else ""
    return Tile(row, column, status, broken, total, strength, f"{name}: {status}{count}")
