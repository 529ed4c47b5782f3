"""The kind of matplotlib figure that every chart is drawn on."""

import base64
import io

from matplotlib.figure import Figure

from grudgelab.charts.style import Palette


class Picture(Figure):
    """A figure that a notebook can show although pyplot never saw it."""

    def as_base64(self) -> str:
        """Its PNG, as a notebook or a page holds one."""
        return base64.b64encode(self._repr_png_()).decode()

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=self.dpi, facecolor=Palette().paper)
        return file.getvalue()
