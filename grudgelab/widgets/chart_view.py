"""The Altair chart in a widget that works offline and reports clicks."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from grudgelab import charts
from grudgelab.charts.style import Palette
from grudgelab.errors import GrudgelabError
from grudgelab.folders import cache_folder
from grudgelab.saving import save
from grudgelab.widgets.markup import asset

# The style sheet gives these their values, so the chart follows a change of theme by itself.
_THEMED = Palette(*(f"var(--gl-{name.replace('_', '-')})" for name in Palette.__struct_fields__))


class ChartView(anywidget.AnyWidget):
    """`on_pick` gets a row, which a key press may take off the page, and a column or None."""

    sheet = traitlets.Dict().tag(sync=True)
    picked = traitlets.Dict().tag(sync=True)

    def __init__(self, on_pick: Callable[[int, int | None], None]) -> None:
        self._esm = _module()
        super().__init__()
        self._on_pick = on_pick
        self.on_msg(self._pick)

    def _pick(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        self._on_pick(message["row"], message["column"])


@cache
def _module() -> str:
    """Importing Altair and bundling Vega take seconds, so their result is kept on disk."""
    code = [path.read_text("utf-8") for path in sorted(Path(charts.__file__).parent.glob("*.py"))]
    sources = [version("altair"), version("vl-convert-python"), asset("chart.js"), *code]
    digest = hashlib.sha256(json.dumps([repr(_THEMED), sources]).encode()).hexdigest()
    file = cache_folder() / f"chart-{digest[:12]}.js"
    with suppress(OSError, UnicodeError):
        return file.read_text("utf-8")
    module = _build_module()
    with suppress(GrudgelabError):
        save(file, module)
    return module


def _build_module() -> str:
    import vl_convert
    from altair.utils._importers import vl_version_for_vl_convert

    from grudgelab.charts.interactive import template

    script = f"const TEMPLATE = {template(_THEMED).to_json(indent=None)};\n{asset('chart.js')}"
    return vl_convert.javascript_bundle(script, vl_version=vl_version_for_vl_convert())
