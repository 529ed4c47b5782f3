"""The Altair chart in a widget that works offline and reports clicks."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from grudgelab.widgets.chart_script import chart_script


class ChartView(anywidget.AnyWidget):
    """Draws one page of rules, whose first has the index `picked["start"]`.

    `on_pick` gets a rule's index, which a key press may take off the page, and a column or None.
    """

    sheet = traitlets.Dict().tag(sync=True)
    picked = traitlets.Dict().tag(sync=True)

    def __init__(self, on_pick: Callable[[int, int | None], None]) -> None:
        self._esm = chart_script()
        super().__init__()
        self._on_pick = on_pick
        self.on_msg(self._pick)

    def _pick(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        self._on_pick(message["index"], message["column"])
