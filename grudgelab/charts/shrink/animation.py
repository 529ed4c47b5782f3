"""A shrink as an animated GIF."""

import io
from collections.abc import Iterator, Sequence

from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from grudgelab.charts.shrink.slide import Slide
from grudgelab.charts.shrink.story import Story
from grudgelab.charts.shrink.storyboard import Frame

MOST_FRAMES = 60
_COLORS = 32
_ON_THE_WAY = 0.15, 0.5, 0.85
_STEP_MS, _LAST_MS = 60, 5000


def as_gif(story: Story) -> bytes:
    slide = Slide(story)
    canvas = FigureCanvasAgg(slide.figure)

    def picture(number: int, progress: float = 1) -> Image.Image:
        slide.draw(number, progress)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        return Image.frombytes("RGBA", size, pixels).convert("RGB")

    frames = story.board.frames
    chosen = _chosen(frames)
    # With one palette and no dithering, a frame stores only the pixels that changed.
    samples = {
        frozenset(mark[0] for mark in frames[number].marks): number for number in chosen
    }.values()
    palette = _palette([picture(number) for number in samples])
    shots = list(_shots(story, chosen))
    first, *rest = (
        picture(number, progress).quantize(palette=palette, dither=Image.Dither.NONE)
        for number, progress, _ in shots
    )
    file = io.BytesIO()
    durations = [duration for _, _, duration in shots]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _chosen(frames: Sequence[Frame]) -> list[int]:
    """A long shrink is sampled: its largest cuts, and then replays at even steps."""
    cuts = [n for n, frame in enumerate(frames) if frame.kind == "kept"]
    cuts.sort(key=lambda n: frames[n].size / max(frames[n - 1].size, 1))
    chosen = {0, len(frames) - 1, *cuts[: MOST_FRAMES // 2]}
    rest = [n for n in range(len(frames)) if n not in chosen]
    room = min(len(rest), MOST_FRAMES - len(chosen))
    return sorted(chosen | {rest[step * len(rest) // room] for step in range(room)})


def _shots(story: Story, chosen: Sequence[int]) -> Iterator[tuple[int, float, int]]:
    """A frame's number, how far its tiles have moved, and for how many milliseconds it shows."""
    frames = story.board.frames
    for number in chosen:
        frame = frames[number]
        if number - 1 in chosen and len(frame.poses) > 1:
            yield from ((number, progress, _STEP_MS) for progress in _ON_THE_WAY)
        yield number, 1, _LAST_MS if number == chosen[-1] else frame.duration


def _palette(pictures: Sequence[Image.Image]) -> Image.Image:
    width, height = pictures[0].size
    sheet = Image.new("RGB", (width, height * len(pictures)))
    for row, picture in enumerate(pictures):
        sheet.paste(picture, (0, height * row))
    return sheet.quantize(_COLORS, Image.Quantize.FASTOCTREE)
