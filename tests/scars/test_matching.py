import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grudgelab.scars import Cassette, Entry, replay

BLANK = "redacted-1-secret"


def run(entries, calls):
    return replay(lambda w: [w.call("t", args) for args in calls], Cassette("", tuple(entries)))


@pytest.mark.parametrize(
    ("match", "wanted", "given_args", "answers"),
    [
        ("exact", {"a": 1, "b": 2}, {"b": 2.0, "a": 1}, True),
        ("exact", {"a": 1}, {"a": True}, False),
        ("exact", {"a": [0]}, {"a": [False]}, False),
        ("exact", {"a": 1}, {"a": 1, "b": None}, False),
        ("exact", {"a": [1, 2]}, {"a": [2, 1]}, False),
        ("subset", {"a": {"b": 1}}, {"a": {"b": 1, "c": 2}, "d": 3}, True),
        ("subset", {"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}]}, False),
        ("subset", {"a": None}, {}, False),
        ("subset", {"a": {}}, {"a": 1}, False),
        ("any", {"a": 1}, {"b": 2}, True),
        ("exact", {"a": f"key {BLANK} end"}, {"a": "key anything end"}, True),
        ("exact", {"a": f"key {BLANK} end"}, {"a": "key end"}, False),
        ("exact", {"a": f"{BLANK}&b={BLANK}"}, {"a": "x&c=y"}, False),
        ("exact", {"a": BLANK, "b": "one"}, {"a": "x", "b": "two"}, False),
    ],
)
def test_what_an_entry_answers(match, wanted, given_args, answers):
    blanks = (BLANK,) if BLANK in str(wanted) else ()
    entry = Entry("t", wanted, match=match, blanks=blanks)
    assert run([entry], [given_args]).trace.finished is answers


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (Entry("other"), "call 1 (t): the cassette has no entry for that tool"),
        (Entry("t", {"a": 1}), "call 1 (t): no entry for that tool has those arguments"),
        (Entry("t"), "call 2 (t): every entry that matches has answered already"),
    ],
)
def test_a_divergence_says_where_and_why(entry, said):
    assert said in run([entry], [{}, {}]).trace.problem


ARGS = st.dictionaries(st.sampled_from("ab"), st.integers(0, 1))
MATCHES = ["exact", "subset", "any"]
ENTRIES = st.builds(
    Entry,
    st.just("t"),
    ARGS,
    match=st.sampled_from(MATCHES),
    order_hint=st.none() | st.integers(0, 5),
)


@given(st.lists(ENTRIES, max_size=8), st.lists(ARGS, max_size=8))
def test_entries_answer_once_by_closeness_then_hint_then_position(entries, calls):
    expected = []
    for args in calls:
        candidates = [
            (MATCHES.index(e.match), n if e.order_hint is None else e.order_hint, n)
            for n, e in enumerate(entries)
            if n not in expected
            and {"exact": e.args == args, "subset": e.args.items() <= args.items()}.get(e.match, 1)
        ]
        expected.append(min(candidates)[2] if candidates else None)
        if not candidates:
            break
    result = run(entries, calls)
    assert result.served == tuple(expected)
    assert sorted(result.used + result.unused) == list(range(len(entries)))


@given(st.lists(ENTRIES, max_size=8), st.lists(ARGS, max_size=8))
def test_a_replay_needs_only_the_entries_that_it_used(entries, calls):
    entries = [Entry("t", e.args, n, match=e.match, order_hint=n) for n, e in enumerate(entries)]
    first = run(entries, calls)
    assert run(first.cassette.keeping(first.used).entries, calls).trace.calls == first.trace.calls


def functions_called(entries, calls):
    events = []
    threading.setprofile(lambda *_: events.append(1))
    sys.setprofile(lambda *_: events.append(1))
    try:
        assert run(entries, calls).trace.finished
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    return len(events)


@pytest.mark.parametrize("kind", [{"match": match} for match in MATCHES] + [{"blanks": (BLANK,)}])
def test_the_work_of_a_replay_is_linear_even_in_the_reverse_order(kind):
    def work(size):
        calls = [{"page": {"n": n}, "key": BLANK} for n in range(size)]
        return functions_called([Entry("t", args, **kind) for args in calls], calls[::-1])

    assert work(2000) < 11 * work(200)
