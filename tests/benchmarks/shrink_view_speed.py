"""How the shrink view copes with 2,000 entries. The agents are scripted, the worlds synthetic.

PYTHONPATH=tests python tests/benchmarks/shrink_view_speed.py
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import shrinks
from playwright.sync_api import sync_playwright

import grudgelab as gl

ENTRIES = 2000
# Moves the slider at every animation frame, back and forth over the first `span` positions.
SCRUB = """async (span) => {
  const slider = document.querySelector("[data-part=slider]");
  const times = [];
  for (let step = 0; step <= 180; step++) {
    slider.value = (step * 37) % Math.min(span, Number(slider.max) + 1);
    slider.dispatchEvent(new Event("input"));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, step) => time - times[step]);
}"""


def nothing_can_go():
    """The worst case: every entry is needed, so all of them are drawn in every frame."""

    def agent(world):
        if all(world.call("check", {"n": n}).get(f"ok{n}") for n in range(ENTRIES - 1)):
            world.call("launch", {})

    tools = {"check": lambda n: {f"ok{n}": True, f"extra{n}": "x" * (n % 90)}, "launch": dict}
    return gl.shrink(agent, gl.capture(agent, tools), "never call launch", budget=300)


def measure(page, name, shrink, span, file):
    started = time.perf_counter()
    gl.export_shrink(shrink, file)
    written = time.perf_counter()
    page.goto(file.as_uri())
    opened = time.perf_counter()
    gaps = page.evaluate(SCRUB, span)
    print(
        f"{name}, {shrink.replays} replays: {file.stat().st_size / 1e6:.1f} MB, written in "
        f"{written - started:.2f} s, opened in {opened - written:.2f} s; scrubbed at "
        f"{1000 / statistics.mean(gaps):.0f} frames a second, the slowest {max(gaps):.0f} ms"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        measure(page, "2,000 to 4", shrinks.inbox(ENTRIES), 4, Path(folder, "a.html"))
        measure(page, "2,000 that all stay", nothing_can_go(), 10_000, Path(folder, "b.html"))
