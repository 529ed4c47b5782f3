"""How tiles are painted. Orange is what the failure needs, as it is a violation in an audit."""

from typing import Literal

from msgspec import Struct

Look = Literal["plain", "trimmed", "dropped", "needed", "evidence"]


class Paint(Struct, frozen=True):
    """Colours are named as in `Palette`."""

    fill: str
    strength: float
    edge: str | None = None
    dashed: bool = False
    ink: str = "ink"


PAINTS: dict[Look, Paint] = {
    "plain": Paint("passed", 0.5),
    "trimmed": Paint("passed", 0.9, "passed_text"),
    "dropped": Paint("line", 0.3, "muted", dashed=True, ink="muted"),
    "needed": Paint("violated", 0.25, "violated", dashed=True),
    "evidence": Paint("violated", 0.45, "violated_text"),
}
GONE = Paint("line", 0.45)
LEGEND: dict[Look, str] = {
    "plain": "entry (area is bytes)",
    "dropped": "dropped",
    "trimmed": "trimmed",
    "needed": "cut rejected",
    "evidence": "evidence",
}
SPECK = 24
"""In the stage's units. A smaller tile has no edge, and the last few such tiles get a ring."""
