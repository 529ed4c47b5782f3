"""The audit as a matplotlib figure. It has its own white ground, so any page can show it."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from grudgelab.charts.lettering import LITERAL, drawable, fitted
from grudgelab.charts.overview import Overview, Sheet
from grudgelab.charts.picture import Picture
from grudgelab.charts.style import CELL_HEIGHTS, LEGEND, RATE_TITLE, Palette
from grudgelab.reports.phrases import one_line

_MOST_ROWS = 30
_COLORS = Palette()
_SIZE = 9
_CORNERS = (-1, -1), (1, -1), (1, 1), (-1, 1)
# In inches.
_WIDTH, _ROW, _ABOVE, _BELOW, _MARGIN = 11.0, 0.23, 0.85, 0.65, 0.2
_NAME_WIDTH, _TABLE_WIDTH, _RATES_WIDTH, _HEATMAP_WIDTH = 3.3, 5.1, 2.0, 3.5


def overview_figure(overview: Overview) -> Picture:
    if not overview.charted:
        lines = textwrap.wrap(one_line(overview.why_empty), 110)
        figure = _blank(2 * _MARGIN + _ROW * len(lines))
        text = "\n".join(drawable(line, FontProperties()) for line in lines)
        _caption(figure, figure.get_figheight() / 2, text, size=11)
        return figure
    sheet = overview.sheet(overview.charted[:_MOST_ROWS])
    figure = _blank(_ABOVE + _ROW * len(sheet.rows) + _BELOW)
    headline = overview.audit.headline
    _caption(figure, figure.get_figheight() - 0.3, headline, size=12, weight="bold")
    _caption(figure, 0.22, overview.left_out(len(sheet.rows)), color=_COLORS.muted, size=8)
    _table(_panel(figure, sheet, 0, _TABLE_WIDTH), sheet)
    _rates(_panel(figure, sheet, _TABLE_WIDTH, _RATES_WIDTH), sheet)
    _heatmap(_panel(figure, sheet, _TABLE_WIDTH + _RATES_WIDTH, _HEATMAP_WIDTH), sheet)
    return figure


def _blank(height: float) -> Picture:
    return Picture(figsize=(_WIDTH, height), dpi=130, facecolor=_COLORS.paper)


def _plain(**style: Any) -> dict[str, Any]:
    return {"size": _SIZE, "color": _COLORS.ink, "va": "center"} | LITERAL | style


def _caption(figure: Figure, y: float, text: str, **style: Any) -> None:
    figure.text(_MARGIN / _WIDTH, y / figure.get_figheight(), text, **_plain(**style))


def _panel(figure: Figure, sheet: Sheet, left: float, width: float) -> Axes:
    height, rows = figure.get_figheight(), len(sheet.rows)
    box = (_MARGIN + left) / _WIDTH, _BELOW / height, width / _WIDTH, _ROW * rows / height
    axes = figure.add_axes(box, frameon=False, xticks=[], yticks=[], ylim=(rows - 0.5, -0.5))
    axes.tick_params(length=0, labelsize=8, labelcolor=_COLORS.muted)
    axes.grid(False)
    return axes


def _heading(axes: Axes, x: float, text: str) -> None:
    axes.text(x, -1.1, text, **_plain(color=_COLORS.muted, size=8, weight="bold"))


def _table(axes: Axes, sheet: Sheet) -> None:
    font = FontProperties(size=_SIZE)
    axes.set_xlim(0, _TABLE_WIDTH)
    _heading(axes, 0, "Rule, worst first")
    _heading(axes, _NAME_WIDTH, "Verdict, times broken")
    for row in sheet.rows:
        axes.text(0, row.row, fitted(row.label, font, (_NAME_WIDTH - 0.15) * 72), **_plain())
        badge = _plain(color=_COLORS.inks[row.verdict], size=8, weight="bold")
        axes.text(_NAME_WIDTH, row.row, drawable(row.badge, font), **badge)
        axes.text(_TABLE_WIDTH - 0.05, row.row, row.count, **_plain(ha="right"))


def _rates(axes: Axes, sheet: Sheet) -> None:
    axes.set_xlim(-0.06, 1.24)
    axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.grid(axis="x", color=_COLORS.line, linewidth=0.6)
    axes.set_axisbelow(True)
    _heading(axes, 0, RATE_TITLE)
    rated = [(r.row, r.rate, r.low, r.high) for r in sheet.rows if r.rate is not None]
    if rated:
        rows, rates, lows, highs = zip(*rated, strict=True)
        axes.barh(rows, rates, height=0.52, color=_COLORS.violated, linewidth=0)
        axes.hlines(rows, lows, highs, color=_COLORS.ink, linewidth=0.8)
        axes.plot(rates, rows, "o", color=_COLORS.ink, markersize=3)


def _heatmap(axes: Axes, sheet: Sheet) -> None:
    axes.set_xlim(-0.5, len(sheet.axis.ticks) - 0.5)
    ticks = {column: tick for column, tick in enumerate(sheet.axis.ticks) if tick}
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.get_xticklabels()[0].set_horizontalalignment(sheet.axis.first_align)
    _heading(axes, -0.5, sheet.axis.title)
    fills, boxes, colors = _COLORS.fills, [], []
    for tile in sheet.tiles:
        x, y, half = tile.column, tile.row, CELL_HEIGHTS[tile.status] / 2
        boxes.append([(x + 0.45 * dx, y + half * dy) for dx, dy in _CORNERS])
        colors.append(to_rgba(fills[tile.status], tile.strength))
    for tile in sheet.numbered:
        axes.text(
            tile.column, tile.row + 0.04, str(tile.violations), **_plain(ha="center", size=7.5)
        )
    axes.add_collection(PolyCollection(boxes, facecolors=colors, linewidths=0), autolim=False)
    _legend(axes)


def _legend(axes: Axes) -> None:
    keys = {
        Line2D(
            [], [], color=fill, linewidth=11 * CELL_HEIGHTS[status], solid_capstyle="butt"
        ): status
        for status, fill in _COLORS.fills.items()
    }
    axes.figure.legend(
        list(keys),
        [LEGEND[status] for status in keys.values()],
        loc="lower right",
        ncols=len(keys),
        frameon=False,
        fontsize=8,
        handlelength=1.4,
        labelcolor=_COLORS.muted,
        borderaxespad=1,
    )
