import json
from dataclasses import asdict
from random import Random
from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grudgelab as gl


def numbered(count):
    return [f"item{index}" for index in range(count)]


def needing(*indexes):
    return lambda items: {f"item{index}" for index in indexes} <= set(items)


def sometimes(fails, rate, seed):
    rng = Random(seed)
    return lambda items: fails(items) and rng.random() < rate


@given(st.integers(0, 150), st.sets(st.integers(0, 149)))
def test_exactly_the_needed_items_are_left(count, indexes):
    needed = sorted(index for index in indexes if index < count)
    shrunk = gl.shrink_items(numbered(count), needing(*needed))
    assert shrunk.indexes == needed
    assert shrunk.items == [f"item{index}" for index in needed]
    assert shrunk.ending == "finished"


json_texts = st.recursive(
    st.none() | st.floats() | st.text("ab .\n", max_size=20),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("xy", max_size=2), inner),
    max_leaves=8,
).map(json.dumps)
any_texts = st.text(max_size=30) | st.text("ab .\n", max_size=80) | json_texts


@given(st.lists(any_texts, max_size=20), st.integers(2, 9), st.booleans())
def test_whatever_the_test_does_the_result_was_seen_to_fail(items, one_in, flaky):
    failing = []

    def erratic(candidate):
        failed = candidate == items or crc32(ascii(candidate).encode()) % one_in == 0
        failing.extend([candidate] * failed)
        return failed

    shrunk = gl.shrink_items(items, erratic, flaky=flaky)
    assert shrunk.items in failing
    assert shrunk.size <= len("".join(items).encode())
    assert list(shrunk.best_after(shrunk.calls).values()) == shrunk.items


def test_a_steady_test_is_asked_little_and_nothing_twice():
    asked = []

    def fails(items):
        asked.append(tuple(items))
        return needing(140, 900, 1500)(items)

    shrunk = gl.shrink_items(numbered(2000), fails, content=False)
    assert shrunk.calls == len(asked) == len(set(asked)) < 45


def test_equal_items_are_told_apart_by_position():
    assert gl.shrink_items(["a"] * 50, lambda items: len(items) >= 3).indexes == [0, 1, 2]


@pytest.mark.parametrize("opening", range(11, 38))
def test_neighbours_that_only_go_together_go(opening):
    def fails(items):
        return "item9" in items and needing(opening)(items) == needing(opening + 1)(items)

    assert gl.shrink_items(numbered(40), fails, content=False).items == ["item9"]


@pytest.mark.parametrize("partner", range(3, 40))
def test_an_item_that_only_a_bystander_needs_goes(partner):
    def fails(items):
        return "item2" in items and ("item1" not in items or needing(partner)(items))

    assert gl.shrink_items(numbered(40), fails).items == ["item2"]


@pytest.mark.parametrize(("early", "late"), [((3, 9, 20), (70,)), ((3, 9), (50, 60, 70))])
def test_of_two_causes_the_smaller_is_kept(early, late):
    shrunk = gl.shrink_items(
        numbered(100), lambda items: needing(*early)(items) or needing(*late)(items)
    )
    assert tuple(shrunk.indexes) == min(early, late, key=len)


def test_a_failure_that_shows_three_times_in_ten_is_shrunk_to_its_cause():
    exact = 0
    for seed in range(200):
        needed = sorted(Random(seed).sample(range(23), 3))
        fails = sometimes(needing(*needed), 0.3, f"noise {seed}")
        shrunk = gl.shrink_items(numbered(23), fails, content=False, flaky=True)
        assert set(needed) <= set(shrunk.indexes)
        exact += shrunk.indexes == needed
    assert exact >= 190


@pytest.mark.parametrize(("flaky", "runs"), [(False, 1), (True, 30)])
def test_an_input_that_does_not_fail_is_refused(flaky, runs):
    with pytest.raises(gl.NotReproducedError, match=f"0 of {runs} runs"):
        gl.shrink_items(["a"], lambda items: False, flaky=flaky)


@given(st.integers(1, 20))
def test_a_spent_budget_gives_the_best_so_far(budget):
    whole = gl.shrink_items(numbered(500), needing(7, 200, 444))
    shrunk = gl.shrink_items(numbered(500), needing(7, 200, 444), budget=budget)
    assert (shrunk.ending, shrunk.calls) == ("budget", budget)
    assert shrunk.indexes == list(whole.best_after(budget))
    assert needing(7, 200, 444)(shrunk.items)


def test_an_interrupt_gives_the_best_so_far():
    def fails(items):
        if len(items) < 40:
            raise KeyboardInterrupt
        return needing(7, 90)(items)

    shrunk = gl.shrink_items(numbered(500), fails)
    assert shrunk.ending == "interrupted"
    assert needing(7, 90)(shrunk.items)
    assert len(shrunk.items) < 500


@pytest.mark.parametrize("error", [KeyboardInterrupt, TimeoutError])
def test_a_first_check_that_raises_is_no_verdict(error):
    def fails(items):
        raise error

    with pytest.raises(error):
        gl.shrink_items(["a"], fails)


def test_the_history_tells_every_call_as_it_happens():
    items = [f"Line {index} says nothing." for index in range(30)]
    asked, told = [], []

    def fails(candidate):
        assert len(told) == len(asked)
        asked.append(candidate)
        return "17 says" in "".join(candidate)

    shrunk = gl.shrink_items(items, fails, on_attempt=told.append)
    assert tuple(told) == shrunk.history
    assert list(shrunk.best_after(0).values()) == items
    for calls, (attempt, candidate) in enumerate(zip(told, asked, strict=True), start=1):
        assert attempt.count == len(attempt.indexes) == len(candidate)
        assert attempt.size == len("".join(candidate))
        assert attempt.kept == ("17 says" in "".join(candidate))
        assert attempt.kept == (list(shrunk.best_after(calls).values()) == candidate)


def test_the_history_of_a_long_input_is_small_json():
    shrunk = gl.shrink_items(numbered(2000), needing(5, 600, 1999))
    assert len(json.dumps([asdict(attempt) for attempt in shrunk.history])) < 700 * shrunk.calls


async def asynchronous(items):
    return False


@pytest.mark.parametrize(
    ("items", "fails", "budget", "message"),
    [
        ("text", bool, None, "one string"),
        (["a", 2], bool, None, "Item 1 is of type int"),
        (["a"], bool, 0, "budget is 0"),
        (["a"], asynchronous, None, "awaitable"),
    ],
)
def test_bad_input_is_explained(items, fails, budget, message):
    with pytest.raises(gl.InputError, match=message):
        gl.shrink_items(items, fails, budget=budget)
