"""The forest plot as a matplotlib figure."""

from matplotlib.axes import Axes

from grudgelab.charts.forest.lines import TICKS, Line, Plot
from grudgelab.charts.forest.slide import COLORS, EDGE, WIDTH, Slide, draw_effect, plain
from grudgelab.charts.picture import Picture
from grudgelab.reports.ablation_phrases import effect_text, points

_MOST_ROWS = 40
# In inches.
_ROW, _HEAD, _FOOT = 0.34, 0.35, 0.85
_MODEL, _VERDICT, _PLOT, _PLOT_WIDTH, _CHANGE = 3.85, 5.45, 6.95, 2.75, 9.85


def forest_figure(whole: Plot) -> Picture:
    plot = whole.at_most(_MOST_ROWS)
    height = _ROW * len(plot.lines)
    slide = Slide(plot, plot.headline, _HEAD + height + _FOOT)
    top = slide.top + _HEAD
    _headings(slide, plot, top - 0.18)
    bands = slide.axes(EDGE, top, WIDTH - 2 * EDGE, height)
    axes = slide.axes(_PLOT, top, _PLOT_WIDTH, height)
    for each in bands, axes:
        each.set(ylim=(len(plot.lines), 0), xticks=[], yticks=[])
    _scale(axes, plot)
    previous = None
    for row, line in enumerate(plot.lines):
        is_new = line.key != previous
        if is_new and not line.is_rewording:
            bands.axhline(row, color=COLORS.line, linewidth=0.8, clip_on=False)
        _words(slide, line, top + _ROW * (row + 0.5), is_new, has_models=not plot.only_model)
        draw_effect(axes, line, row + 0.5)
        previous = line.key
    middle = _PLOT + _PLOT_WIDTH / 2
    slide.write(middle, top + height + 0.45, plot.axis, size=10, ha="center", color=COLORS.muted)
    return slide.figure


def _headings(slide: Slide, plot: Plot, y: float) -> None:
    first, second, counts = plot.headings
    if plot.only_model:
        first, second = f"{first}, on {plot.only_model}", ""
    columns = [
        (EDGE, first, "left"),
        (_MODEL, second, "left"),
        (_VERDICT, "Verdict", "left"),
        (_PLOT + _PLOT_WIDTH / 2 - 0.1, "← fewer", "right"),
        (_PLOT + _PLOT_WIDTH / 2 + 0.1, "more violations →", "left"),
        (_CHANGE, "Change", "left"),
        (WIDTH - EDGE, counts, "right"),
    ]
    for x, heading, side in columns:
        slide.write(
            x, y, heading, _VERDICT - 2 * EDGE, size=9, weight="bold", color=COLORS.muted, ha=side
        )


def _scale(axes: Axes, plot: Plot) -> None:
    axes.set(xlim=(-1.06, 1.06), facecolor="none")
    axes.set_xticks(TICKS, list(map(points, TICKS)))
    axes.grid(axis="x", color=COLORS.line, linewidth=0.6)
    axes.axvspan(-plot.margin, plot.margin, color=COLORS.line, alpha=0.45, linewidth=0)
    axes.axvline(0, color=COLORS.ink, linewidth=1)


def _words(slide: Slide, line: Line, y: float, is_new: bool, has_models: bool) -> None:
    if is_new:
        start, end = EDGE + 0.4, _MODEL if has_models else _VERDICT
        slide.write(EDGE, y, line.key, size=10, color=COLORS.muted)
        slide.write(start, y, "↳ " * line.is_rewording + plain(line.text), end - start - 0.1)
    if has_models:
        slide.write(_MODEL, y, line.model, _VERDICT - _MODEL - 0.08, size=10, color=COLORS.muted)
    if line.verdict:
        verdict = f"{line.look.sign} {line.verdict}"
        slide.write(_VERDICT, y, verdict, size=10, weight="bold", color=line.look.color)
    slide.write(_CHANGE, y, effect_text(line.effect).replace(" points", ""), size=10)
    slide.write(WIDTH - EDGE, y, line.counts, size=9, ha="right", color=COLORS.muted)
