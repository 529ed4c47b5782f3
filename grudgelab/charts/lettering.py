"""Text that anyone may have written, made fit for a matplotlib figure."""

from typing import Any

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""A `$` is no formula."""

_LONGEST = 400  # more than any line holds, and quick to measure


def drawable(text: str, font: FontProperties) -> str:
    """A glyph that the font lacks would raise a warning each time the figure is drawn."""
    face = get_font(findfont(font))
    return "".join(letter if face.get_char_index(ord(letter)) else "?" for letter in text)


def width_of(text: str, font: FontProperties) -> float:
    """In points."""
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0])


def fitted(text: str, font: FontProperties, points: float) -> str:
    text = drawable(text[:_LONGEST], font)
    while len(text) > 1 and (width := width_of(text, font)) > points:
        text = text[: max(0, int(len(text) * points / width) - 1)].rstrip() + "…"
    return text
