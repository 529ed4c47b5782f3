"""Text that anyone may have written, made fit for a matplotlib figure."""

from typing import Any

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""A `$` is no formula."""

_LONGEST = 400  # more than any line holds, and quick to measure


def drawable(text: str, font: FontProperties) -> str:
    """A glyph that the fonts lack would raise a warning each time the figure is drawn."""
    each = (FontProperties(family=[name], weight=font.get_weight()) for name in font.get_family())
    faces = [get_font(findfont(one)) for one in each]
    return "".join(c if any(face.get_char_index(ord(c)) for face in faces) else "?" for c in text)


def width_of(text: str, font: FontProperties) -> float:
    """In points."""
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0])


def fitted(text: str, font: FontProperties, points: float) -> str:
    text = drawable(text[:_LONGEST], font)
    while len(text) > 1 and (width := width_of(text, font)) > points:
        text = text[: max(0, int(len(text) * points / width) - 1)].rstrip() + "…"
    return text
