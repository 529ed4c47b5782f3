"""A gate as a matplotlib figure: for each Scar, its runs in the order they were made."""

from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from grudgelab.charts.lettering import LITERAL, fitted
from grudgelab.charts.picture import Picture
from grudgelab.charts.style import Palette
from grudgelab.gating import Gate, Observation, ScarResult, Standing
from grudgelab.reports.phrases import one_line

_COLORS = Palette()
_MOST_ROWS = 20
_MOST_RULED = 100
_SIZE, _NAME_POINTS = 9, 200
_WIDTH, _ROW, _AROUND = 10.0, 0.32, 1.5  # in inches
# Height tells the runs apart without their colour.
_LOOKS = {
    "succeeded": (_COLORS.passed, 0.45),
    "violated": (_COLORS.violated, 0.85),
    "failed otherwise": (_COLORS.muted, 0.65),
    "not needed": (_COLORS.line, 0.12),
}


def gate_figure(gate: Gate) -> Picture:
    shown = sorted(gate.results, key=_urgency, reverse=True)[:_MOST_ROWS]
    size = _WIDTH, _AROUND + _ROW * len(shown)
    figure = Picture(figsize=size, dpi=130, facecolor=_COLORS.paper, layout="constrained")
    cut = f" The first {_MOST_ROWS} are shown." if len(gate.results) > _MOST_ROWS else ""
    figure.suptitle(gate.headline + cut, x=0.01, ha="left", weight="bold", color=_COLORS.ink)
    if shown:
        _draw(figure.add_subplot(), shown)
        keys = [Patch(color=color, label=label) for label, (color, _) in _LOOKS.items()]
        figure.legend(handles=keys, loc="outside lower right", ncols=4, frameon=False)
    return figure


def _draw(axes: Axes, results: list[ScarResult]) -> None:
    most = max(result.plan.runs if result.plan else 1 for result in results)
    for row, result in enumerate(results):
        kinds = list(map(_kind, result.observations))
        kinds += ["not needed"] * (result.plan.runs - result.runs if result.plan else 0)
        start = 0.5
        for kind, streak in groupby(kinds):
            (color, height), length = _LOOKS[kind], len(list(streak))
            axes.barh(row, length, height, left=start, color=color)
            start += length
    if most <= _MOST_RULED:
        edges = [run + 0.5 for run in range(most)]
        axes.vlines(edges, -0.5, len(results), color=_COLORS.paper, linewidth=1.5)
    font = FontProperties(size=_SIZE)
    names = [f"{fitted(one_line(r.scar_id), font, _NAME_POINTS)}: {r.status}" for r in results]
    axes.set_yticks(range(len(results)), names, size=_SIZE, **LITERAL)
    axes.set(xlim=(0.5, most + 0.5), ylim=(len(results) - 0.5, -0.5), xlabel="Run")
    axes.set_facecolor(_COLORS.paper)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.tick_params(length=0, labelsize=_SIZE)
    axes.spines[:].set_visible(False)


def _urgency(result: ScarResult) -> tuple[int, bool, bool]:
    return result.exit_code, result.status is Standing.QUARANTINED, result.runs > 0


def _kind(seen: Observation) -> str:
    return "succeeded" if seen.held else "violated" if seen.violated else "failed otherwise"
