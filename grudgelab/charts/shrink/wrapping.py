"""Fitting an entry's words into its tile, in a font whose letters are all one width."""

import textwrap

from grudgelab.charts.shrink.texts import Shown
from grudgelab.charts.shrink.tiling import Box

LINE_HEIGHT = 1.3
PADDING = 0.5
"""Both in font sizes."""
_LETTER_WIDTH = 0.61
_SIZES = 20, 18, 16, 14, 12
_FEWEST_COLUMNS = 4
_ROWS_FOR_ARROW = 1
_SMALLEST_TO_SPARE_A_WORD = 16


def wrapped(number: int, entry: Shown, box: Box) -> tuple[int, tuple[str, ...]]:
    """The largest font size at which all fits, and the lines. The first is a title."""
    title = f"{number} {entry.tool}".rstrip()
    lines: list[str] = []
    for size in _SIZES:
        columns = int((box.width / size - 2 * PADDING) / _LETTER_WIDTH)
        rows = int((box.height / size - PADDING) / LINE_HEIGHT)
        if columns < _FEWEST_COLUMNS or rows < 1:
            continue
        start = entry.text[: (columns + 1) * rows]
        wrap = textwrap.TextWrapper(columns, break_on_hyphens=False).wrap
        body = [row for line in start.splitlines() for row in wrap(line)]
        lines = [_clipped(title, columns), *body[: rows - 1]]
        is_whole = len(body) < rows and start == entry.text
        if not is_whole and len(lines) > 1:
            lines[-1] = lines[-1][: columns - 1] + "…"
        longest = max(map(len, [title, *start.split()]))
        splits_word = longest > columns and size > _SMALLEST_TO_SPARE_A_WORD
        if is_whole and len(lines) <= rows - _ROWS_FOR_ARROW and not splits_word:
            break
    return size, tuple(lines)


def _clipped(text: str, columns: int) -> str:
    return text if len(text) <= columns else text[: columns - 1] + "…"
