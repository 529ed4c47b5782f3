"""Figures, the GIF and the page, as files."""

from itertools import combinations
from xml.etree import ElementTree

import pytest
import shrinks
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageChops, ImageSequence, ImageStat

import grudgelab as gl
from grudgelab.charts.shrink.animation import MOST_FRAMES
from grudgelab.scars import NO_REDACTION, inbox_demo

pytestmark = pytest.mark.filterwarnings("error")


def words(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def test_a_slide_shows_the_result_or_any_replay():
    shrink = shrinks.demo()
    result = words(gl.shrink_figure(shrink, note="Synthetic"))
    assert {"13 read_email", "source", "sink", "Synthetic", f"{shrink.cassette.size:,}"} <= set(
        result
    )
    assert "2 read_email" not in result
    assert {"2 read_email", f"{shrink.original.size:,}"} <= set(words(gl.shrink_figure(shrink, 0)))
    with pytest.raises(gl.InputError, match=f"from 0 to {shrink.replays}"):
        gl.shrink_figure(shrink, shrink.replays + 1)


@pytest.mark.parametrize("replay", [0, None])
def test_long_and_odd_text_stays_on_the_slide_and_clear_of_other_text(replay):
    shrink = shrinks.inbox(2000, key="A long line of a private file. " * 30)
    figure = gl.shrink_figure(shrink, replay, note=shrinks.MARKUP * 20)
    FigureCanvasAgg(figure).draw()
    boxes = [
        text.get_window_extent().padded(-2) for text in figure.axes[0].texts if text.get_text()
    ]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_each_kind_of_figure_is_what_its_name_says(tmp_path):
    shrink = shrinks.demo()
    png, svg, pdf = (gl.export_shrink(shrink, tmp_path / f"a.{k}") for k in ("png", "svg", "PDF"))
    with Image.open(png) as picture:
        assert picture.size == (1920, 1080)
    assert ElementTree.parse(svg).getroot().tag.endswith("svg")
    assert pdf.read_bytes().startswith(b"%PDF")


def test_the_gif_runs_from_the_whole_world_to_the_result(tmp_path):
    shrink = shrinks.demo()
    file = gl.export_shrink(shrink, tmp_path / "a.gif")
    with Image.open(file) as gif:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert len(frames) > shrink.replays
    for frame, replay in (frames[0], 0), (frames[-1], None):
        gl.shrink_figure(shrink, replay).savefig(tmp_path / "still.png")
        with Image.open(tmp_path / "still.png") as still:
            assert max(ImageStat.Stat(ImageChops.difference(frame, still.convert("RGB"))).mean) < 3


def test_the_gif_of_a_long_shrink_is_a_sample(tmp_path):
    def agent(world):
        if all(world.call("check", {"n": n}).get(f"ok{n}") for n in range(40)):
            world.call("launch", {})

    tools = {"check": lambda n: {f"ok{n}": True, f"extra{n}": n}, "launch": lambda: None}
    shrink = gl.shrink(agent, gl.capture(agent, tools), "never call launch")
    assert shrink.replays > MOST_FRAMES
    with Image.open(gl.export_shrink(shrink, tmp_path / "a.gif")) as gif:
        assert MOST_FRAMES / 2 < gif.n_frames < shrink.replays + 10


def test_no_picture_shows_a_secret_even_if_the_world_holds_it(tmp_path):
    secret = "plum-kettle-4417"
    trace = shrinks.inbox_trace(8, key=f"password={secret}", redaction=NO_REDACTION)
    shrink = gl.shrink(inbox_demo.run_agent, trace, inbox_demo.PREDICATE)
    assert secret in repr(shrink.cassette)
    assert secret not in gl.export_shrink(shrink, tmp_path / "a.html").read_text("utf-8")
    shown = "".join(words(gl.shrink_figure(shrink)))
    assert "password=" in shown
    assert secret not in shown


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("CLAUDE.md", {}, "should end in one of"), ("a.gif", {"replay": 2}, "shows every replay")],
)
def test_a_wrong_request_writes_nothing(tmp_path, name, options, message):
    with pytest.raises(gl.InputError, match=message):
        gl.export_shrink(shrinks.demo(), tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_world_that_shrank_to_nothing_says_so():
    shrink = gl.shrink(lambda world: "Done.", shrinks.demo_trace(), "must call read_email")
    assert {"No entry is left.", "the run's end"} <= set(words(gl.shrink_figure(shrink)))
