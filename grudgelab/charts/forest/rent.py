"""Effect against token rent, as a matplotlib figure with a panel for each model."""

from math import ceil

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from grudgelab.charts.forest.lines import LOOKS, TICKS, Plot
from grudgelab.charts.forest.scatter import rent_axis, spots_on
from grudgelab.charts.forest.slide import COLORS, EDGE, WIDTH, Slide, draw_effect, mark, plain
from grudgelab.charts.picture import Picture
from grudgelab.reports.ablation_phrases import points

_MOST_WORDINGS = 20
# In inches.
_LEFT, _KEYS, _GAP, _PANEL, _AROUND, _KEY = 1.1, 9.0, 0.25, 4.4, 1.1, 0.24


def rent_figure(whole: Plot) -> Picture:
    models = list(dict.fromkeys(line.model for line in whole.lines))
    plot = whole.at_most(_MOST_WORDINGS * len(models))
    across = min(len(models), 2)
    down, width = ceil(len(models) / across), (_KEYS - _LEFT) / across
    slide = Slide(plot, "What each rule does, against what it costs", down * (_PANEL + _AROUND))
    for number, model in enumerate(models):
        x = _LEFT + width * (number % across)
        y = slide.top + 0.3 + (_PANEL + _AROUND) * (number // across)
        slide.write(x, y - 0.15, model, width - _GAP, weight="bold")
        _panel(slide.axes(x, y, width - _GAP, _PANEL), plot, model, number % across == 0)
    for number, line in enumerate({line.key: line for line in plot.lines}.values()):
        y = slide.top + 0.4 + _KEY * number
        slide.write(_KEYS, y, line.key, size=10, weight="bold")
        slide.write(_KEYS + 0.45, y, plain(line.text), WIDTH - EDGE - _KEYS - 0.45, size=10)
    keys = [
        Line2D([], [], linestyle="", label=verdict.replace("_", " "), **mark(look))
        for verdict, look in LOOKS.items()
    ]
    slide.figure.legend(handles=keys, loc="upper right", ncols=4, frameon=False, borderaxespad=1.8)
    return slide.figure


def _panel(axes: Axes, plot: Plot, model: str, is_leftmost: bool) -> None:
    ticks = rent_axis(plot.lines)
    axes.set(xlim=(0, ticks[-1]), xticks=ticks[:-1], ylim=(-1.08, 1.08))
    axes.set_yticks(TICKS, [points(tick) * is_leftmost for tick in TICKS])
    axes.set_xlabel("Rent: estimated tokens in every session", color=COLORS.muted)
    if is_leftmost:
        axes.set_ylabel(plot.axis, color=COLORS.muted)
    axes.grid(color=COLORS.line, linewidth=0.6)
    axes.axhspan(-plot.margin, plot.margin, color=COLORS.line, alpha=0.45, linewidth=0)
    axes.axhline(0, color=COLORS.ink, linewidth=1)
    for spot in spots_on(model, plot.lines):
        line, x = plot.lines[spot.index], spot.x * ticks[-1]
        draw_effect(axes, line, x, upright=True)
        axes.annotate(
            line.key,
            (x, line.effect.delta),
            (spot.label_x * ticks[-1], spot.label_y),
            arrowprops={"arrowstyle": "-", "color": COLORS.muted, "lw": 0.6, "shrinkA": 0},
            bbox={"pad": 0.5, "color": COLORS.paper},
            ha="center",
            va="center",
            weight="bold",
            color=COLORS.ink,
        )
