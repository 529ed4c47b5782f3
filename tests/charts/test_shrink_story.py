import random
import runpy
from itertools import combinations
from pathlib import Path

import pytest
import shrinks
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import grudgelab as gl
from grudgelab.charts.shrink import Story
from grudgelab.charts.shrink.curve import curve_of
from grudgelab.charts.shrink.diffs import LONGEST_PIECE, diff
from grudgelab.charts.shrink.storyboard import STAGE
from grudgelab.charts.shrink.tiling import tile
from grudgelab.scars import Entry
from grudgelab.scars.shrink_history import as_item
from grudgelab.shrinking import Search

FLAKY = Path(__file__).parents[2] / "examples" / "flaky_cleanup.py"


def area(box):
    return box.width * box.height


def overlap(a, b):
    width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    return max(0, width) * max(0, min(a.y + a.height, b.y + b.height) - max(a.y, b.y))


def assert_frames_tell_the_history(shrink):
    board = Story(shrink).board
    assert [frame.replay for frame in board.frames] == [*range(shrink.replays + 1), shrink.replays]
    for number, frame in enumerate(board.frames):
        world = shrink.world_after(frame.replay)
        poses = board.poses_at(number)
        standing = {i: pose.size for i, pose in poses.items() if frame.look(i) != "dropped"}
        assert standing == {index: entry.size for index, entry in world.items()}
        assert frame.count == len(world)
        assert frame.size == shrink.original.with_entries(world.values()).size
        assert all(overlap(a.box, b.box) < 1 for a, b in combinations(poses.values(), 2))


@given(st.lists(st.integers(1, 100_000), max_size=40))
def test_tiles_fill_the_stage_in_proportion_and_never_overlap(sizes):
    boxes = tile(sizes, STAGE)
    assert list(map(area, boxes)) == pytest.approx([area(STAGE) * s / sum(sizes) for s in sizes])
    assert [overlap(box, STAGE) for box in boxes] == pytest.approx(list(map(area, boxes)))
    assert all(overlap(a, b) < 1e-6 for a, b in combinations(boxes, 2))


@given(st.text("ab \n", max_size=60), st.text("ab \n", max_size=60))
def test_a_diff_holds_both_texts(before, after):
    pieces = diff(before, after)
    assert "".join(text for change, text in pieces if change != "new") == before
    assert "".join(text for change, text in pieces if change != "cut") == after


def test_a_diff_of_a_long_text_shows_what_stayed_and_counts_what_it_leaves_out():
    lines = [f"id: mail-{number}\n" for number in range(5000)]
    (_, first), same, _ = diff("".join(lines), lines[3000])
    assert same == ("same", lines[3000])
    assert f"{len(''.join(lines[:3000])) - LONGEST_PIECE:,} characters not shown" in first


@pytest.mark.parametrize("budget", [1, 4, None])
def test_each_frame_is_the_best_world_after_that_replay(budget):
    assert_frames_tell_the_history(shrinks.demo(budget=budget))


@pytest.mark.parametrize("seed", range(4))
def test_a_flaky_shrink_is_told_truly_and_says_how_often_it_failed(seed):
    example = runpy.run_path(str(FLAKY))
    trace = gl.capture(lambda world: example["clean"](world, True), example["TOOLS"])
    draw = random.Random(seed)
    shrink = gl.shrink(
        lambda world: example["clean"](world, draw.random() < 0.3), trace, example["PREDICATE"]
    )
    assert_frames_tell_the_history(shrink)
    assert (
        "It is flaky: {} of {}, ".format(*shrink.confirmed)
        in Story(shrink).board.frames[-1].caption
    )


def test_entries_that_a_search_brings_back_are_drawn_again():
    entries = [Entry("read", {"n": number}, "text") for number in range(6)]
    search = Search(map(as_item, entries), lambda world: True)
    whole = search.world
    search.attempt(whole, "check")
    search.attempt({index: whole[index] for index in (0, 1)}, "items")
    search.attempt({5: whole[5]}, "other cause")
    cassette = gl.Cassette("", (entries[5],))
    history = search.result("finished")
    scar = gl.Scar(id="s", predicate="never call read", cassette=cassette, shrink=history)
    assert_frames_tell_the_history(gl.Shrink.from_scar(scar))
    assert Story(scar).board.frames[3].caption.startswith("Go back")


def test_cuts_are_marked_as_kept_or_rejected_on_the_entries_that_they_touched():
    shrink = shrinks.demo()
    board = Story(shrink).board
    for step, frame in zip(shrink.steps, board.frames[1:], strict=False):
        looks = {index: frame.look(index) for index in board.poses_at(step.number)}
        marked = {index: look for index, look in looks.items() if look != "plain"}
        dropped, trimmed = ("dropped", "trimmed") if step.kept else ("needed", "needed")
        assert marked == dict.fromkeys(step.dropped, dropped) | dict.fromkeys(step.cut, trimmed)
        if marked:
            assert frame.kind == ("kept" if step.kept else "rejected")
            assert frame.caption.endswith(f"the cut is {frame.kind}.")


def test_an_arrow_leads_from_the_source_to_the_sink():
    story = Story(shrinks.demo())
    assert [(link.role, link.place) for link in story.chain] == [
        ("source", "14 read_file"),
        ("sink", "15 send_http"),
    ]
    poses = story.board.poses_at(len(story.board.frames))
    ((x, y, to_x, to_y),) = story.arrows
    for box, (across, down) in (poses[13].box, (x, y)), (poses[14].box, (to_x, to_y)):
        assert box.x < across < box.x + box.width
        assert box.y < down < box.y + box.height


def test_following_a_shrink_gives_the_frames_of_its_result():
    stories = []

    def follow(so_far):
        stories[0].follow(so_far) if stories else stories.append(Story(so_far))
        assert stories[0].headline == "Shrinking 23 entries…"

    result = shrinks.demo(on_step=follow)
    stories[0].follow(result)
    assert stories[0].board.frames == Story(result).board.frames
    assert stories[0].headline == f"From 23 entries to 4 in {result.replays} replays"


def test_a_saved_scar_tells_the_same_story(tmp_path):
    shrink, file = shrinks.demo(), tmp_path / "leak.scar.json"
    gl.save_scar(shrinks.admitted(shrink, note="Synthetic"), file)
    saved, fresh = Story(file), Story(shrink)
    assert (saved.chain, saved.arrows, saved.note) == (fresh.chain, fresh.arrows, "Synthetic")
    assert [replace(frame, caption="") for frame in saved.board.frames] == [
        replace(frame, caption="") for frame in fresh.board.frames
    ]


def test_the_curve_falls_with_each_kept_cut_and_stays_on_its_axes():
    frames = Story(shrinks.inbox(300)).board.frames
    curve = curve_of(frames)
    falls = [n for n in range(1, len(frames)) if curve.best[n] < curve.best[n - 1]]
    assert falls == [n for n, frame in enumerate(frames) if frame.kind == "kept"]
    assert all(0 < height < 1 for height in curve.best)
    assert {"1 kB", "10 kB"} <= {label for _, label in curve.ticks}


def test_the_frames_of_a_large_world_grow_with_its_entries_and_not_with_its_replays():
    frames = Story(shrinks.inbox(2000)).board.frames
    assert len(frames[0].poses) == 2000
    assert sum(len(frame.poses) + len(frame.marks) for frame in frames[1:]) < 200


def test_what_has_no_history_is_refused():
    shrink = shrinks.demo()
    with pytest.raises(gl.InputError, match="without the history"):
        Story(replace(shrink.to_scar(), shrink=None))
    with pytest.raises(gl.InputError, match="A Cassette cannot be drawn"):
        Story(shrink.cassette)
