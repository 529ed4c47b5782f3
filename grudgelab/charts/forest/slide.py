"""The frame that the figures share: a headline above, and the notes as small print below."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties

from grudgelab.charts.forest.lines import Line, Look, Plot
from grudgelab.charts.lettering import LITERAL, fitted
from grudgelab.charts.picture import Picture
from grudgelab.charts.style import Palette
from grudgelab.reports.phrases import one_line, short_path

COLORS = Palette()
WIDTH, EDGE = 12.8, 0.35  # in inches, as are all places here
_NOTE, _MOST_NOTE_LINES = 0.19, 8
_PLAIN: dict[str, Any] = {"size": 11, "color": COLORS.ink, "va": "center", "weight": "normal"}
_MARKERS = {"circle": "o", "diamond": "D", "square": "s"}


class Slide:
    """Places are measured from the top left, and the body starts at `top`."""

    def __init__(self, plot: Plot, headline: str, body: float) -> None:
        small_print = one_line(short_path(" ".join(plot.notes)))
        notes = textwrap.wrap(small_print, 165, max_lines=_MOST_NOTE_LINES, placeholder=" …")
        self.top = 1.1 if plot.scripted else 0.8
        self._height = self.top + body + _NOTE * len(notes) + 0.25
        self.figure = Picture(figsize=(WIDTH, self._height), dpi=110, facecolor=COLORS.paper)
        self.write(EDGE, 0.42, headline, size=15, weight="bold")
        if plot.scripted:
            label = "Scripted policy, not a model"
            self.write(EDGE, 0.77, label, weight="bold", color=COLORS.violated_text)
        for number, note in enumerate(notes):
            self.write(EDGE, self.top + body + _NOTE * number, note, size=9, color=COLORS.muted)

    def write(
        self, x: float, y: float, text: str, room: float = WIDTH - 2 * EDGE, **style: Any
    ) -> None:
        style = _PLAIN | style
        font = FontProperties(size=style["size"], weight=style["weight"])
        shown = fitted(one_line(text), font, room * 72)
        self.figure.text(x / WIDTH, 1 - y / self._height, shown, **LITERAL, **style)

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        bottom = 1 - (y + height) / self._height
        axes = self.figure.add_axes((x / WIDTH, bottom, width / WIDTH, height / self._height))
        axes.set_facecolor(COLORS.paper)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=10, labelcolor=COLORS.muted)
        return axes


def draw_effect(axes: Axes, line: Line, place: float, *, upright: bool = False) -> None:
    """With no judged trial there is no estimate, and a point at zero would claim one."""
    if not line.is_measured:
        return
    effect, look, order = line.effect, line.look, -1 if upright else 1
    dashes = "-" if look.is_settled else (0, (3, 1.5))
    interval = [[effect.low, effect.high], [place, place]][::order]
    axes.plot(*interval, color=look.color, linewidth=2, linestyle=dashes, solid_capstyle="butt")
    axes.plot(*[effect.delta, place][::order], zorder=3, **mark(look))


def mark(look: Look) -> dict[str, Any]:
    fill = look.color if look.is_settled else COLORS.paper
    return {"marker": _MARKERS[look.shape], "ms": 8, "mec": look.color, "mfc": fill, "mew": 1.6}


def plain(text: str) -> str:
    return text.replace("`", "")
