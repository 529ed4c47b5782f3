"""The chart widget's script: Vega, Altair's spec and chart.js in one module that needs no network.

Making it takes seconds, so that happens in the background, once, and it is kept in the cache
folder. It holds nothing of any audit.
"""

import hashlib
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from grudgelab import charts
from grudgelab.errors import GrudgelabError
from grudgelab.folders import cache_folder
from grudgelab.saving import save
from grudgelab.widgets.markup import ASSETS

_CHART_JS = ASSETS / "chart.js"
_BUNDLE = f"""
import pathlib, sys, vl_convert
script = pathlib.Path({str(_CHART_JS)!a}).read_text(encoding="utf-8")
sys.stdout.buffer.write(vl_convert.javascript_bundle(script).encode())
"""
# The style sheet gives these colours their values, so the chart follows a change of theme.
_TEMPLATE = """
from grudgelab.charts.interactive import template
from grudgelab.charts.style import Palette
themed = Palette(*(f"var(--gl-{name.replace('_', '-')})" for name in Palette.__struct_fields__))
print(template(themed).to_json(indent=None))
"""


@cache
def chart_script() -> Future[str]:
    """Already done if it is in the cache."""
    digest = hashlib.sha256(f"{version('altair')} {version('vl-convert-python')}".encode())
    for source in [Path(__file__), _CHART_JS, *sorted(Path(charts.__file__).parent.glob("*.py"))]:
        digest.update(source.read_bytes())
    file = cache_folder() / f"chart-{digest.hexdigest()[:12]}.js"
    with suppress(OSError, UnicodeError):
        script = file.read_text(encoding="utf-8")
        # A damaged copy would leave the chart blank, with no message.
        if script == _sealed(script.partition("\n")[2]):
            kept: Future[str] = Future()
            kept.set_result(script)
            return kept
    return ThreadPoolExecutor(1).submit(_build, file)


def _sealed(body: str) -> str:
    return f"// {hashlib.sha256(body.encode()).hexdigest()}\n{body}"


def _build(file: Path) -> str:
    with ThreadPoolExecutor(2) as pool:
        template, bundle = pool.map(_printed_by, [_TEMPLATE, _BUNDLE])
    script = _sealed(f"const TEMPLATE = {template.strip()};\n{bundle}")
    with suppress(GrudgelabError):
        save(file, script)
    return script


def _printed_by(code: str) -> str:
    """Both jobs hold the GIL throughout, so in this process they would freeze the kernel."""
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GrudgelabError(f"The chart could not be prepared: {cause}")
    return done.stdout.decode()
