"""Time the explorer in JupyterLab and Chromium, on the demo or on a history.

    PYTHONPATH=tests python tests/benchmarks/explorer_speed.py [HISTORY]

HISTORY holds CLAUDE.md and projects/. The first draw runs from executing a cell that holds a
finished audit, in a new kernel, to the chart's appearing. A click runs to the next frame.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from browser import running_lab

TARGETS = (".concat_0_layer_1_marks text", ".gl-receipt")
CLICK = """async ([selector, number]) => {
    const start = performance.now();
    const transcript = document.querySelector(".gl-evidence").lastChild;
    const drawn = new Promise(done => new MutationObserver(() => requestAnimationFrame(done))
        .observe(transcript, {childList: true, subtree: true}));
    const target = document.querySelectorAll(selector)[number];
    target.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    await drawn;
    return performance.now() - start;
}"""


def measure(lab, audit):
    with lab.tab() as tab:
        tab.create(f"import grudgelab as gl; audit = {audit}", "audit")
        tab.command("notebook:run-cell-and-select-next")
        start = time.perf_counter()
        tab.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-cell') }")
        tab.page.wait_for_selector(".gl-chart svg")
        first_draw = time.perf_counter() - start
        tab.wait_until_idle()
        clicks = [tab.page.evaluate(CLICK, [target, n]) for target in TARGETS for n in (3, 2, 1)]
    return f"first draw {first_draw:.1f} s, median click {statistics.median(clicks):.0f} ms"


def main():
    audit = "gl.audit(gl.demo_history().transcripts, gl.demo_history().rules)"
    if sys.argv[1:]:
        history = Path(sys.argv[1]).resolve()
        audit = f"gl.audit({str(history / 'projects')!r}, {str(history / 'CLAUDE.md')!r})"
    with tempfile.TemporaryDirectory() as home, running_lab(Path(home)) as lab:
        print("first use after an install:", measure(lab, audit))
        print("later:", measure(lab, audit))


if __name__ == "__main__":
    main()
