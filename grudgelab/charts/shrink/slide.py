"""One frame of a shrink as a matplotlib figure, in the proportions of a slide."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle
from matplotlib.text import Text

from grudgelab.charts.lettering import LITERAL, drawable, fitted, width_of
from grudgelab.charts.picture import Picture
from grudgelab.charts.shrink.captions import EMPTY
from grudgelab.charts.shrink.chain import Quote
from grudgelab.charts.shrink.curve import curve_of
from grudgelab.charts.shrink.decisive import FLAG_FONT, flag_on
from grudgelab.charts.shrink.looks import GONE, LEGEND, PAINTS, SPECK, Paint
from grudgelab.charts.shrink.story import Story
from grudgelab.charts.shrink.storyboard import STAGE, Frame, Pose, is_speck, with_gap
from grudgelab.charts.shrink.tiling import Box
from grudgelab.charts.shrink.wrapping import LINE_HEIGHT, PADDING
from grudgelab.charts.style import Palette

_COLORS = Palette()
# In pixels at 100 dots an inch, from the top left. Font sizes are in pixels too.
_WIDTH, _HEIGHT, _MARGIN, _POINTS = 1280, 720, 40, 0.72
_STAGE = Box(_MARGIN, 112, STAGE.width, STAGE.height)
_MAP = Box(872, 138, 368, 207)
_PLOT = Box(936, 396, 304, 142)
_RIGHT = _WIDTH - _MARGIN
_ASIDE: dict[str, Any] = {"color": _COLORS.muted, "ha": "right"}
_LEAD = 24
_LINKS_SHOWN = 2


class Slide:
    def __init__(self, story: Story) -> None:
        self.story, self.board = story, story.board
        self.figure = Picture(figsize=(_WIDTH / 100, _HEIGHT / 100), dpi=100)
        self.figure.set_facecolor(_COLORS.paper)
        self._axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
        self._axes.set_axis_off()
        self._curve = curve_of(self.board.frames)
        self._heading()
        self._legend()
        self._plot_axes()
        self._tiles(((with_gap(plot), GONE) for plot in self.board.plots), _MAP)
        self._backdrop = set(self._axes.get_children())

    def draw(self, number: int, progress: float = 1) -> Picture:
        """With `progress` under 1, the tiles are still on their way from the frame before."""
        for artist in set(self._axes.get_children()) - self._backdrop:
            artist.remove()
        frame, poses = self.board.frames[number], self.board.poses_at(number)
        earlier = self.board.poses_at(number - 1) if progress < 1 else poses
        paints = [PAINTS[frame.look(index)] for index in poses]
        boxes = [
            _between(earlier.get(i, pose).box, pose.box, progress) for i, pose in poses.items()
        ]
        self._tiles(zip(boxes, paints, strict=True), _STAGE)
        self._tiles(zip((pose.spot for pose in poses.values()), paints, strict=True), _MAP)
        for pose, box, paint in zip(poses.values(), boxes, paints, strict=True):
            self._letter(earlier.get(pose.index, pose) if box != pose.box else pose, box, paint)
        for index in frame.ringed[0] if progress == 1 else ():
            self._ring(poses[index].box, _STAGE, PAINTS[frame.look(index)])
        for index in frame.ringed[1]:
            self._ring(poses[index].spot, _MAP, PAINTS[frame.look(index)])
        if not poses:
            x, y, _, _ = _STAGE.shrunk_to(0)
            self._text(EMPTY, x, y, _font(24), color=_COLORS.muted, ha="center")
        self._counters(frame)
        self._plot(number)
        decisive, caption = self.story.decisive, frame.caption
        if decisive and decisive.index in poses and progress == 1:
            self._flag(poses[decisive.index].box, decisive.flag)
        if decisive and frame.kind == "end":
            caption = f"{caption} {decisive.sentence}"
        self._line(
            caption, _MARGIN, 594, _font(19 if decisive else 21, bold=True), _RIGHT - _MARGIN
        )
        if frame.kind == "end" and progress == 1:
            self._evidence()
        elif self.story.task:
            task = f"Task: {self.story.task}"
            self._line(task, _MARGIN, 632, _font(19), _RIGHT - _MARGIN, color=_COLORS.muted)
        return self.figure

    def _text(self, text: str, x: float, y: float, font: FontProperties, **style: Any) -> Text:
        style = {"color": _COLORS.ink, "va": "center"} | LITERAL | style
        return self._axes.text(x, y, drawable(text, font), fontproperties=font, **style)

    def _line(
        self, text: str, x: float, y: float, font: FontProperties, room: float, **style: Any
    ) -> float:
        """Gives the x at which the text ends."""
        text = fitted(text, font, room * _POINTS)
        self._text(text, x, y, font, **style)
        return x + width_of(text, font) / _POINTS

    def _heading(self) -> None:
        self._line(self.story.headline, _MARGIN, 46, _font(32, bold=True), STAGE.width)
        self._line(self.story.predicate, _MARGIN, 86, _font(19, mono=True), STAGE.width)
        for title, y in ("The whole world, to scale", 122), ("Size against replays", 376):
            self._text(title, _MAP.x, y, _font(17, bold=True), color=_COLORS.muted)

    def _legend(self) -> None:
        x: float = _MARGIN
        for look, words in LEGEND.items():
            self._tiles([(Box(x, 684, 32, 20), PAINTS[look])], STAGE)
            x = self._line(words, x + 39, 694, _font(16), 300, color=_COLORS.muted) + 20
        self._line(self.story.note, _RIGHT, 694, _font(16), _RIGHT - x, **_ASIDE)

    def _counters(self, frame: Frame) -> None:
        figures = ("entry", "entries", frame.count, 950), ("byte", "bytes", frame.size, 1130)
        for one, many, figure, x in (*figures, ("replay", "replays", frame.replay, _RIGHT)):
            self._text(f"{figure:,}", x, 48, _font(28, bold=True), ha="right")
            self._text(one if figure == 1 else many, x, 80, _font(17), **_ASIDE)

    def _tiles(self, tiles: Iterable[tuple[Box, Paint]], within: Box) -> None:
        scale = within.width / STAGE.width
        groups: dict[tuple[Paint, bool], list[list[tuple[float, float]]]] = {}
        for box, paint in tiles:
            x, y, width, height = box
            corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
            placed = [(within.x + x * scale, within.y + y * scale) for x, y in corners]
            groups.setdefault((paint, is_speck(box)), []).append(placed)
        for (paint, is_small), shapes in groups.items():
            edge = getattr(_COLORS, paint.edge) if paint.edge and not is_small else "none"
            style = {"lw": 1.6 * scale**0.5, "ls": "--" if paint.dashed else "-"}
            drawn = PolyCollection(shapes, facecolors=_fill(paint), edgecolors=edge, **style)
            self._axes.add_collection(drawn, autolim=False)

    def _ring(self, box: Box, within: Box, paint: Paint) -> None:
        scale, (x, y, _, _) = within.width / STAGE.width, box.shrunk_to(0)
        centre, color = (within.x + x * scale, within.y + y * scale), paint.edge or "passed_text"
        ring = Circle(centre, SPECK * scale, fill=False, color=getattr(_COLORS, color), lw=1.4)
        self._axes.add_patch(ring)

    def _flag(self, tile: Box, words: str) -> None:
        for box, filled in (tile, False), (flag_on(tile), True):
            x, y = _STAGE.x + box.x, _STAGE.y + box.y
            shape = Rectangle((x, y), box.width, box.height, fill=filled, color=_COLORS.ink, lw=2.5)
            self._axes.add_patch(shape).set_zorder(4)
        style = {"color": _COLORS.paper, "ha": "center", "zorder": 5}
        self._text(
            words, x + box.width / 2, y + box.height / 2, _font(FLAG_FONT, bold=True), **style
        )

    def _letter(self, pose: Pose, box: Box, paint: Paint) -> None:
        if not pose.lines:
            return
        left, top = _STAGE.x + box.x, _STAGE.y + box.y
        within = Rectangle((left, top), box.width, box.height, transform=self._axes.transData)
        style = {"clip_on": True, "color": getattr(_COLORS, paint.ink), "va": "baseline"}
        for row, line in enumerate(pose.lines):
            x, y = left + PADDING * pose.font, top + (row + 1) * LINE_HEIGHT * pose.font
            font = _font(pose.font, bold=not row, mono=True)
            self._text(line, x, y, font, **style).set_clip_path(within)

    def _point(self, replay: int, height: float) -> tuple[float, float]:
        across = replay / max(self.board.frames[-1].replay, 1)
        return _PLOT.x + across * _PLOT.width, _PLOT.y + (1 - height) * _PLOT.height

    def _plot_axes(self) -> None:
        last = self.board.frames[-1].replay
        for height, label in [*self._curve.ticks, (0, "")]:
            x, y = self._point(0, height)
            self._axes.plot([x, x + _PLOT.width], [y, y], color=_COLORS.line, lw=0.8)
            self._text(label, x - 10, y, _font(15), **_ASIDE)
        for replay, side in (0, "left"), (last, "right"):
            x, y = self._point(replay, 0)
            self._text(f"{replay:,}", x, y + 18, _font(15), color=_COLORS.muted, ha=side)
        keys = ("● kept", _COLORS.passed_text, 0.18), ("✕ rejected", _COLORS.violated_text, 0.44)
        for words, color, across in keys:
            self._text(words, _PLOT.x + across * _PLOT.width, y + 18, _font(15), color=color)

    def _plot(self, number: int) -> None:
        frames = self.board.frames[: number + 1]
        best = [self._point(f.replay, h) for f, h in zip(frames, self._curve.best, strict=False)]
        self._axes.plot(*zip(*best, strict=True), drawstyle="steps-post", color=_COLORS.ink, lw=1.6)
        kinds = ("rejected", "x", _COLORS.violated), ("kept", "o", _COLORS.passed_text)
        size = 4.5 if len(self.board.frames) < 200 else 2.5
        for kind, marker, color in kinds:
            tried = zip(frames, self._curve.tried, strict=False)
            if points := [self._point(f.replay, h) for f, h in tried if f.kind == kind]:
                self._axes.plot(*zip(*points, strict=True), marker, color=color, ms=size)

    def _evidence(self) -> None:
        for x, y, to_x, to_y in self.story.arrows:
            ends = (_STAGE.x + x, _STAGE.y + y), (_STAGE.x + to_x, _STAGE.y + to_y)
            color = _COLORS.violated_text
            arrow = FancyArrowPatch(*ends, arrowstyle="-|>", mutation_scale=26, color=color, lw=3)
            self._axes.add_patch(arrow)
            self._axes.plot(*ends[0], "o", color=color, ms=9)
        chain = self.story.chain
        shown = chain if len(chain) <= _LINKS_SHOWN else (chain[0], chain[-1])
        for row, link in enumerate(shown):
            y = 628 + 28 * row
            self._line(link.role, _MARGIN, y, _font(19, bold=True), 90, color=_COLORS.violated_text)
            self._line(link.place, 136, y, _font(19, bold=True, mono=True), 230)
            self._quote(link, y, _RIGHT - (150 if row and shown != chain else 0))
        if len(chain) == 1:
            self._line(chain[0].why, 136, 656, _font(19), _RIGHT - 136, color=_COLORS.muted)
        if more := len(chain) - len(shown):
            self._text(f"and {more:,} more", _RIGHT, 656, _font(17), **_ASIDE)

    def _quote(self, link: Quote, y: float, right: float) -> None:
        lead = link.before if len(link.before) <= _LEAD else "…" + link.before[1 - _LEAD :]
        rest = link.after + (f"  {link.why}" if len(self.story.chain) > 1 else "")
        x, font = 376.0, _font(19, mono=True)
        letter = (width_of("nn", font) - width_of("n", font)) / _POINTS
        for text, color in (lead, "muted"), (link.telling, "violated_text"), (rest, "muted"):
            if text and x < right - letter:
                self._line(text, x, y, font, right - x, color=getattr(_COLORS, color))
                x += letter * len(text)


@cache
def _font(size: float, bold: bool = False, mono: bool = False) -> FontProperties:
    """These two come with matplotlib, so the layout holds whatever else is installed."""
    family = "DejaVu Sans Mono" if mono else "DejaVu Sans"
    return FontProperties(family=[family], weight="bold" if bold else "normal", size=size * _POINTS)


def _fill(paint: Paint) -> list[Sequence[float]]:
    """Mixed with the paper here, since a tile lies over its ghost on the map."""
    pairs = zip(to_rgb(getattr(_COLORS, paint.fill)), to_rgb(_COLORS.paper), strict=True)
    return [[paper + (color - paper) * paint.strength for color, paper in pairs]]


def _between(start: Box, end: Box, progress: float) -> Box:
    if progress == 1:
        return end
    return Box(*(a + (b - a) * progress for a, b in zip(start, end, strict=True)))
