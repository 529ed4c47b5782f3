"""The chart widget's script: Vega, Altair's spec and chart.js in one module that needs no network.

Making it takes seconds, so it is kept in the cache folder. It holds nothing of any audit.
"""

import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from grudgelab import charts
from grudgelab.charts.style import Palette
from grudgelab.errors import GrudgelabError
from grudgelab.folders import cache_folder
from grudgelab.saving import save
from grudgelab.widgets.markup import ASSETS

_CHART_JS = ASSETS / "chart.js"
_BUNDLE = """
import sys, vl_convert
sys.stdout.buffer.write(vl_convert.javascript_bundle(sys.stdin.buffer.read().decode()).encode())
"""
# The style sheet gives these their values, so the chart follows a change of theme by itself.
_THEMED = Palette(*(f"var(--gl-{name.replace('_', '-')})" for name in Palette.__struct_fields__))


@cache
def chart_script() -> str:
    digest = hashlib.sha256(f"{version('altair')} {version('vl-convert-python')}".encode())
    for source in [Path(__file__), _CHART_JS, *sorted(Path(charts.__file__).parent.glob("*.py"))]:
        digest.update(source.read_bytes())
    file = cache_folder() / f"chart-{digest.hexdigest()[:12]}.js"
    with suppress(OSError, UnicodeError):
        if _is_whole(script := file.read_text(encoding="utf-8")):
            return script
    script = _build()
    with suppress(GrudgelabError):
        save(file, script)
    return script


def _seal(body: str) -> str:
    return f"// {hashlib.sha256(body.encode()).hexdigest()}"


def _is_whole(script: str) -> bool:
    """A damaged copy would leave the chart blank, with no message."""
    seal, _, body = script.partition("\n")
    return seal == _seal(body)


def _build() -> str:
    with ThreadPoolExecutor(1) as pool:
        bundle = pool.submit(_bundle)
        from grudgelab.charts.interactive import template

        body = f"const TEMPLATE = {template(_THEMED).to_json(indent=None)};\n{bundle.result()}"
    return f"{_seal(body)}\n{body}"


def _bundle() -> str:
    """vl-convert holds the GIL, so only another process can work while Altair is imported."""
    command = [sys.executable, "-P", "-c", _BUNDLE]
    done = subprocess.run(command, input=_CHART_JS.read_bytes(), stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()
