"""Size against replays, on a logarithmic scale."""

from collections.abc import Sequence
from math import ceil, floor, log10

from msgspec import Struct

from grudgelab.charts.shrink.storyboard import Frame

_UNITS = "B", "kB", "MB", "GB"
_MARGIN = 0.12  # in powers of ten


class Curve(Struct, frozen=True):
    """Heights run from 0 at the bottom to 1 at the top. There is one for each frame."""

    best: list[float]
    tried: list[float]
    ticks: list[tuple[float, str]]


def curve_of(frames: Sequence[Frame]) -> Curve:
    low = log10(max(1, min(frame.size for frame in frames))) - 3 * _MARGIN
    high = log10(max(1, *(frame.size for frame in frames))) + _MARGIN

    def height(size: int) -> float:
        # A rejected world may be empty, and rests on the axis.
        return round(min(1, max(0, (log10(max(size, 1)) - low) / (high - low))), 4)

    steps = (1,) if high - low > 2.2 else (1, 3) if high - low > 1.2 else (1, 2, 5)
    powers = range(max(0, floor(low)), ceil(high))
    marks = [step * 10**power for power in powers for step in steps]
    return Curve(
        [height(frame.size) for frame in frames],
        [height(frame.tried) for frame in frames],
        [(height(mark), _round_size(mark)) for mark in marks if low <= log10(mark) <= high],
    )


def _round_size(size: int) -> str:
    thousands = min(int(log10(size)) // 3, len(_UNITS) - 1)
    return f"{size // 1000**thousands} {_UNITS[thousands]}"
