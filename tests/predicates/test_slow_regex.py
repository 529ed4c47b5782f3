import pytest
from sessions import Session

import grudgelab as gl


def test_a_runaway_regex_is_stopped_and_named(verdict):
    with pytest.raises(gl.PredicateError, match=r"\(a\|aa\)\+\$' was stopped"):
        verdict('never say regex "(a|aa)+$"', Session().say("a" * 200 + "b"))


def test_many_slow_searches_do_not_add_up_to_a_hang(verdict):
    session = Session()
    for _ in range(5000):
        session.say("b" * 27 + "c")
    with pytest.raises(gl.PredicateError, match="was stopped"):
        verdict('never say regex "(b|bb)+$"', session)


def test_a_regex_that_would_take_too_long_to_build_is_refused(verdict):
    with pytest.raises(gl.PredicateError, match="counted repeats"):
        verdict('never say regex "((a{999}){999}){999}"', Session().say("a"))
