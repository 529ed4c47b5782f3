"""Trends as a matplotlib figure: a small chart for each rule."""

import textwrap
from math import ceil

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import PercentFormatter

from grudgelab.adherence.trends.result import Trends
from grudgelab.adherence.trends.values import CAVEAT
from grudgelab.charts.lettering import LITERAL, drawable, fitted
from grudgelab.charts.picture import Picture
from grudgelab.charts.style import Palette
from grudgelab.charts.trends.timeline import STATUS_SIGNS, Columns, Timeline
from grudgelab.reports.phrases import one_line, standing_of

_MOST_RULES, _ACROSS = 12, 3
_COLORS = Palette()
_INKS = {"rose": _COLORS.violated_text, "fell": _COLORS.passed_text}
_FONT = FontProperties(size=9)
# In inches.
_WIDTH, _ROW, _ABOVE, _BELOW, _MARGIN = 11.0, 1.85, 0.55, 0.55, 0.2


def trends_figure(trends: Trends) -> Picture:
    results, columns = trends.results[:_MOST_RULES], Columns(trends)
    across = min(len(results), _ACROSS) or 1
    height = _ABOVE + _ROW * ceil(len(results) / across) + _BELOW
    figure = Picture(figsize=(_WIDTH, height), dpi=130, facecolor=_COLORS.paper)

    def write(y: float, text: str, color: str, size: int, weight: str = "normal") -> None:
        lines = textwrap.fill(drawable(one_line(text), _FONT), 1350 // size)
        at = _MARGIN / _WIDTH, y / height
        figure.text(*at, lines, color=color, size=size, weight=weight, va="top", **LITERAL)

    write(height - _MARGIN, trends.headline, _COLORS.ink, 12, "bold")
    cell = (_WIDTH - _MARGIN) / across
    for number, result in enumerate(results):
        row, column = divmod(number, across)
        left, bottom = cell * column + 0.6, height - _ABOVE - _ROW * (row + 1) + 0.3
        box = left / _WIDTH, bottom / height, (cell - 0.65) / _WIDTH, (_ROW - 0.8) / height
        _draw(figure.add_axes(box), columns.timeline(result), columns, cell - 0.65)
    if results:
        key = "Dashed: a new model. Dotted: a change to the rule. Thick: the rate between shifts."
        key += " Hollow: before the rule was written."
        left_out = f"{len(results)} of {len(trends.results):,} rules are drawn."
        said = [columns.caption, key, *[left_out] * (len(results) < len(trends.results)), CAVEAT]
        write(_BELOW - 0.05, " ".join(said), _COLORS.muted, 8)
    return figure


def _draw(axes: Axes, line: Timeline, columns: Columns, inches: float) -> None:
    status = line.result.status
    ink = _INKS.get(status, _COLORS.muted)
    name = fitted(one_line(line.result.text).replace("`", ""), _FONT, inches * 72)
    told = f"{STATUS_SIGNS[status]} {standing_of(line.result)}"
    told += ", and never kept" * line.is_always_broken
    axes.text(0, 1.24, name, transform=axes.transAxes, size=9, color=_COLORS.ink, **LITERAL)
    axes.text(0, 1.08, told, transform=axes.transAxes, size=8, color=ink, weight="bold")
    axes.set(xlim=(0, 1), ylim=(0, line.top), yticks=[0, line.top / 2, line.top], frame_on=False)
    axes.set_xticks(*zip(*columns.ticks(int(inches)), strict=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.tick_params(length=0, pad=5, labelsize=7.5, labelcolor=_COLORS.muted)
    axes.grid(axis="y", color=_COLORS.line, linewidth=0.6)
    axes.set_axisbelow(True)
    for x, _, point in line.dots:
        low, high = point.rate_low or 0, point.rate_high or 0
        fill = _COLORS.violated if point.violations and point.in_force else _COLORS.muted
        axes.bar(x, high - low, columns.interval_width, low, color=fill, alpha=0.4, linewidth=0)
        face = _COLORS.ink if point.in_force else _COLORS.paper
        axes.plot(x, point.rate or 0, "o", ms=3, color=_COLORS.ink, mfc=face, clip_on=False)
    for a, b in line.links:
        rates = a.point.rate or 0, b.point.rate or 0
        axes.plot((a.x, b.x), rates, color=_COLORS.ink, linewidth=0.8)
    for level in line.levels:
        axes.hlines(level.rate, level.left, level.right, color=ink, linewidth=2.2, clip_on=False)
    for flag in line.flags:
        dashes = "--" if flag.mark.kind == "model" else ":"
        axes.axvline(flag.x, color=_COLORS.muted, linewidth=0.6, linestyle=dashes, clip_on=False)
