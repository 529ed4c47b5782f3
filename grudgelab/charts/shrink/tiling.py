"""Boxes whose areas are in proportion to sizes, in reading order."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

_WIDEST = 2.2  # Tiles hold lines of text, so they are split into columns only when this wide.


class Box(NamedTuple):
    """From the top left."""

    x: float
    y: float
    width: float
    height: float

    def shrunk_to(self, share: float) -> "Box":
        """That share of the area, about the same centre."""
        width, height = self.width * share**0.5, self.height * share**0.5
        x, y = self.x + (self.width - width) / 2, self.y + (self.height - height) / 2
        return Box(x, y, width, height)

    def inset(self, gap: float) -> "Box":
        return Box(self.x + gap, self.y + gap, self.width - 2 * gap, self.height - 2 * gap)

    def rounded(self) -> "Box":
        return Box(*(round(value, 2) for value in self))


def tile(sizes: Sequence[int], within: Box) -> list[Box]:
    """Halves the run of sizes again and again, so that neighbours in it stay neighbours.

    The usual squarified treemap sorts by size, which would scatter a cut of adjacent entries.
    """
    totals = [0, *accumulate(max(size, 1) for size in sizes)]
    boxes: list[Box] = []
    pending = [(0, len(sizes), within)] if sizes else []
    while pending:
        start, end, box = pending.pop()
        if end - start == 1:
            boxes.append(box)
            continue
        half = (totals[start] + totals[end]) / 2
        middle = bisect_left(totals, half, start + 1, end - 1)
        if middle > start + 1 and half - totals[middle - 1] < totals[middle] - half:
            middle -= 1
        share = (totals[middle] - totals[start]) / (totals[end] - totals[start])
        first, second = _split(box, share)
        pending += [(middle, end, second), (start, middle, first)]
    return boxes


def _split(box: Box, share: float) -> tuple[Box, Box]:
    x, y, width, height = box
    left, top = width * share, height * share
    # A small share is taken off the short side, where it makes less of a sliver.
    widest = _WIDEST if 0.25 < share < 0.75 else 1
    if width > widest * height:
        return Box(x, y, left, height), Box(x + left, y, width - left, height)
    return Box(x, y, width, top), Box(x, y + top, width, height - top)
