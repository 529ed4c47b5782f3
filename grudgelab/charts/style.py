"""The look that all charts share. Orange against blue is safe for colour-blind readers."""

from msgspec import Struct

from grudgelab.adherence.results import Verdict

SIGNS = {
    Verdict.VIOLATED: "✕",
    Verdict.PASSED: "✓",
    Verdict.ASLEEP: "○",
    Verdict.NOT_CHECKED: "?",
    Verdict.UNENFORCEABLE: "~",
}
# As shares of a row. Height tells a heatmap's cells apart without their colour.
CELL_HEIGHTS = {Verdict.VIOLATED: 0.86, Verdict.PASSED: 0.3, Verdict.ASLEEP: 0.06}
LEGEND = {
    Verdict.VIOLATED: "violated (stronger: higher rate)",
    Verdict.PASSED: "passed",
    Verdict.ASLEEP: "asleep",
}
RATE_TITLE = "Violation rate, 95% interval"


class Palette(Struct, frozen=True):
    paper: str = "#ffffff"
    ink: str = "#1f2328"
    muted: str = "#656d76"
    line: str = "#d8dce1"
    violated: str = "#f0822d"
    violated_text: str = "#b34700"
    passed: str = "#7db8e0"
    passed_text: str = "#0969a8"

    @property
    def fills(self) -> dict[Verdict, str]:
        return dict(zip(CELL_HEIGHTS, (self.violated, self.passed, self.line), strict=True))

    @property
    def inks(self) -> dict[Verdict, str]:
        inks = self.violated_text, self.passed_text, self.muted
        return dict(zip(CELL_HEIGHTS, inks, strict=True))
