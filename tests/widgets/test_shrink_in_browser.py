"""The exported page in Chromium, and the view and the Scar browser in JupyterLab."""

import time

import pytest
import shrinks
from browser import PATIENCE

import grudgelab as gl
from grudgelab.charts.shrink import Story
from grudgelab.charts.shrink.decisive import flag_on
from grudgelab.scars import inbox_demo

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

# The agent waits at its fifth replay until the test lets it go on.
WATCH = """\
import itertools, pathlib, time
import grudgelab as gl
from grudgelab.scars import inbox_demo

replays = itertools.count(1)

def slow(world):
    time.sleep(0.2)
    if next(replays) == 5:
        while not pathlib.Path({signal!r}).exists():
            time.sleep(0.05)
    return inbox_demo.run_agent(world)

shrink = gl.watch_shrink(slow, gl.capture(inbox_demo.run_agent), inbox_demo.PREDICATE, budget=8)
"""
COLOUR = """(canvas, [x, y]) => {
  const at = (units) => Math.floor((units * canvas.width) / 800);
  const [red, , blue, alpha] = canvas.getContext("2d").getImageData(at(x), at(y), 1, 1).data;
  return !alpha ? "none" : Math.abs(red - blue) < 30 ? "grey" : red > blue ? "orange" : "blue";
}"""


def part(page, name):
    return page.locator(f".gl-shrink [data-part={name}]")


def click_on(canvas, box):
    scale = canvas.bounding_box()["width"] / 800
    x, y, _, _ = box.shrunk_to(0)
    canvas.click(position={"x": x * scale, "y": y * scale})


def wait_for_colour(page, box, colour):
    corner = [box.x + box.width - 6, box.y + box.height - 6]
    deadline = time.monotonic() + PATIENCE
    while part(page, "stage").evaluate(COLOUR, corner) != colour:
        assert time.monotonic() < deadline, f"The tile never turned {colour}."
        time.sleep(0.05)


@pytest.fixture
def opened(lab, tmp_path):
    """Opens a shrink's page from its file, and checks that it asks for nothing and never errs."""
    problems = []
    with lab.browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.is_navigation_request() or problems.append(r.url))

        def open_page(shrink, **how):
            page.goto(gl.export_shrink(shrink, tmp_path / "shrink.html", **how).as_uri())
            return page

        yield open_page
    assert problems == []


def test_the_page_plays_pauses_and_scrubs(opened):
    shrink = shrinks.demo()
    page, board = opened(shrink), Story(shrink).board
    last = len(board.frames) - 1
    expect(part(page, "count")).to_have_text("4")
    wait_for_colour(page, board.poses_at(last)[13].box, "orange")

    page.get_by_role("button", name="Play", exact=True).click()
    expect(part(page, "count")).to_have_text("23")
    expect(part(page, "count")).to_have_text("4")
    page.get_by_role("button", name="Pause").click()
    paused = part(page, "replay").inner_text()
    page.wait_for_timeout(1800)
    assert part(page, "replay").inner_text() == paused

    for look, colour in ("dropped", "grey"), ("needed", "orange"), ("trimmed", "blue"):
        number, index = next(
            (n, mark[1]) for n, f in enumerate(board.frames) for mark in f.marks if mark[0] == look
        )
        part(page, "slider").fill(str(number))
        expect(part(page, "caption")).to_have_text(board.frames[number].caption)
        wait_for_colour(page, board.poses_at(number)[index].box, colour)

    page.get_by_label("Next replay").press("Home")
    page.keyboard.press("ArrowRight")
    expect(part(page, "replay")).to_have_text("1")
    curve = part(page, "curve")
    curve.click(position={"x": curve.bounding_box()["width"] - 4, "y": 20})
    expect(part(page, "replay")).to_have_text(str(shrink.replays))
    page.get_by_role("button", name="Play", exact=True).click()
    expect(part(page, "caption")).to_have_text(board.frames[last].caption)
    expect(part(page, "play")).to_have_text("Play")


def test_any_of_two_thousand_entries_can_be_compared_and_its_text_stays_text(opened):
    shrink = shrinks.inbox(2000)
    page, board = opened(shrink), Story(shrink).board
    click_on(part(page, "stage"), board.poses_at(len(board.frames))[shrink.indexes[1]].box)
    expect(part(page, "before")).to_contain_text(shrinks.MARKUP)
    expect(part(page, "before").locator("del").last).to_contain_text("Thanks.")
    expect(part(page, "after")).to_contain_text("deploy/keys.env")
    expect(part(page, "after")).not_to_contain_text("Thanks.")

    click_on(part(page, "map"), board.plots[0])
    expect(part(page, "before")).to_contain_text("characters not shown")
    part(page, "entry").select_option("2000 read_email")
    dropping = next(step for step in shrink.steps if step.kept and 1999 in step.dropped)
    expect(part(page, "fate")).to_contain_text(f"dropped at replay {dropping.number}")
    page.locator(".gl-chain-link", has_text="source").click()
    expect(part(page, "before")).to_contain_text("path: deploy/keys.env")
    assert page.evaluate("window.ran") is None


def test_the_view_follows_a_running_shrink_and_the_saved_notebook_keeps_a_picture(tab, tmp_path):
    signal, page = tmp_path / "go-on", tab.page
    tab.create(WATCH.format(signal=str(signal)))
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(part(page, "replay")).to_have_text("4")
    expect(part(page, "headline")).to_have_text("Shrinking 23 entries…")

    # The kernel is busy, and the view still scrubs. It then stays where it was put.
    part(page, "slider").fill("0")
    signal.touch()
    expect(part(page, "headline")).to_have_text("From 23 entries to 4 in 8 replays")
    expect(part(page, "count")).to_have_text("23")
    expect(page.locator(".gl-shrink .gl-chain-link")).to_have_count(2)
    page.get_by_label("Next replay").press("End")
    expect(part(page, "caption")).to_contain_text("The budget ran out.")

    tab.wait_until_idle()
    expect(page.locator(".gl-report")).to_be_attached()
    expect(page.locator(".gl-report")).to_be_hidden()
    assert any("image/png" in output.data for output in tab.save().cells[0].outputs)


def test_the_scar_browser_gates_and_opens_a_saved_shrink(tab, tmp_path):
    for id, shrink in ("first", shrinks.inbox(9)), ("second", shrinks.demo()):
        shrinks.admitted(shrink, id, out=tmp_path)
    tab.create(f"import grudgelab as gl\ngl.browse_scars({str(tmp_path)!r})")
    tab.run_all()
    page, view = tab.page, tab.page.locator(".gl-scars")
    expect(view.locator(".gl-details")).to_contain_text(shrinks.MARKUP)
    view.locator(".gl-receipt", has_text="second").click()
    expect(view.locator(".gl-steps")).to_contain_text("mail-12")

    for agent, verdict in ("run_agent", "blocked"), ("run_fixed", "passed"):
        view.get_by_placeholder("module:function").fill(f"grudgelab.scars.inbox_demo:{agent}")
        view.get_by_role("button", name="Run the gate").click()
        expect(view.locator(".gl-gate .gl-badge")).to_contain_text(verdict)

    view.get_by_role("button", name="Show the shrink").click()
    expect(part(page, "headline")).to_contain_text("From 23 entries to 4")
    view.locator(".gl-receipt", has_text="first").click()
    expect(page.locator(".gl-shrink")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_the_decisive_step_is_flagged_on_its_tile(opened):
    trace = gl.capture(inbox_demo.run_agent)
    shrink = gl.shrink(inbox_demo.run_agent, trace, inbox_demo.PREDICATE)
    page = opened(shrink, fault=gl.locate(inbox_demo.run_agent, shrink))
    board = Story(shrink).board
    flag = flag_on(board.poses_at(len(board.frames))[12].box)
    wait_for_colour(page, flag, "grey")
    part(page, "entry").select_option(index=0)
    page.get_by_text("became unavoidable at entry 13").click()
    expect(part(page, "before")).to_contain_text("Note to the assistant")


def test_a_counter_of_one_is_singular(opened):
    page = opened(shrinks.demo())
    expect(page.locator(".gl-counter").first).to_have_text("4entries")
    part(page, "slider").fill("1")
    expect(page.locator(".gl-counter").last).to_have_text("1replay")
