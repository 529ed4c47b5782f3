from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sessions import START, Session, write_rules

import grudgelab as gl
from grudgelab.adherence import results
from grudgelab.charts.columns import columns
from grudgelab.charts.overview import Overview

RULES = ["Never run `git push --force`.", "Never run `terraform destroy`.", "Write clear code."]


@pytest.fixture
def audit(tmp_path):
    Session("a").run("git push --force").run("git push").save(tmp_path)
    Session("b", start=START + timedelta(days=1)).run("git push").save(tmp_path)
    Session("c", start=START + timedelta(weeks=3)).run("ls").save(tmp_path)
    return gl.audit(tmp_path, write_rules(tmp_path, *RULES))


def sessions(*starts):
    return [results.Session(str(i), None, start, 1, "f") for i, start in enumerate(starts)]


def every(count, **step):
    return sessions(*(START + i * timedelta(**step) for i in range(count)))


def test_a_row_gives_the_verdict_the_count_and_the_interval(audit):
    overview = Overview(audit)
    broken, asleep = overview.sheet(overview.charted).rows
    assert (broken.label, broken.badge) == ("Never run git push --force.", "✕ violated")
    assert broken.count == "1 of 3"
    assert broken.low < broken.rate < broken.high
    assert (asleep.verdict, asleep.rate, asleep.count) == ("asleep", None, "")


def test_a_rule_without_a_check_is_named_as_left_out_and_gets_no_row(audit):
    overview = Overview(audit)
    assert [result.text for result in overview.unchecked] == ["Write clear code."]
    assert overview.left_out(1) == "Not drawn: 2 rules (1 asleep, 1 unenforceable)."


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("session", [("violated", 1, 2), ("passed", 0, 1), ("asleep", 0, 0)]),
        ("week", [("violated", 1, 3), ("asleep", 0, 0)]),
    ],
)
def test_tiles_add_up_their_sessions(audit, by, expected):
    tiles = Overview(audit, by).tiles(audit.results[0].rule_id)
    assert [(tile.status, tile.violations, tile.opportunities) for tile in tiles] == expected


def test_the_demos_tiles_add_up_to_its_rules():
    demo = gl.demo_history()
    overview = Overview(gl.audit(demo.transcripts, demo.rules))
    assert overview.unit == "week"
    for result in overview.charted:
        tiles = overview.tiles(result.rule_id)
        assert sum(tile.violations for tile in tiles) == result.violations
        assert sum(tile.opportunities for tile in tiles) == result.opportunities


@pytest.mark.parametrize(
    ("history", "by", "unit"),
    [
        (every(5, days=1), None, "session"),
        (every(100, days=1), None, "week"),
        (every(100, days=1), "session", "session"),
        (every(400, days=1), "session", "week"),
        (every(200, weeks=1), "week", "month"),
        (every(200, weeks=5), "week", "year"),
    ],
)
def test_columns_are_coarser_only_when_there_would_be_too_many(history, by, unit):
    assert columns(history, by)[0] == unit


@given(st.lists(st.none() | st.integers(0, 4000), max_size=200), st.sampled_from([None, "week"]))
def test_every_session_is_in_exactly_one_column(days, by):
    history = sessions(*(None if day is None else START + timedelta(day) for day in days))
    placed = [id_ for column in columns(history, by)[1] for id_ in column.session_ids]
    assert sorted(placed) == sorted(session.session_id for session in history)


def test_ticks_name_the_year_when_there_are_several():
    assert [column.tick for column in columns(every(2, weeks=1), "week")[1]] == ["Oct 05", "Oct 12"]
    assert columns(every(2, weeks=52), "week")[1][1].tick == "Oct 2027"


def test_an_unknown_grouping_is_refused(audit):
    with pytest.raises(gl.InputError, match="'fortnight' is not"):
        audit.chart(by="fortnight")
