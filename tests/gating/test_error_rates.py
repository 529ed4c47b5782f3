"""The stated errors, checked by exact arithmetic and by trials."""

from collections import Counter
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grudgelab as gl
from grudgelab.gating import Plan
from grudgelab.gating.comparing import FIXED_RUNS_PER_BAD_RUN, violations_needed


def walk(plan, success, violation, identical):
    """The exact chance of a pass, and the mean number of runs, over every path of the gate."""
    steps = (1, 0, success), (0, 1, violation), (0, 0, 1 - success - violation)
    open_paths, passed, mean = {(0, 0): Fraction(1)}, 0, 0
    for made in range(1, plan.runs + 1):
        reached = Counter()
        for (successes, violations), chance in open_paths.items():
            for good, bad, step in steps:
                reached[successes + good, violations | bad] += chance * step
        open_paths = {}
        for state, chance in reached.items():
            answer = plan.passes(made, *state, identical and state[0] == made)
            if answer is None:
                open_paths[state] = chance
            else:
                passed, mean = passed + answer * chance, mean + made * chance
    assert not open_paths
    return passed, mean


def without_stopping(plan, rate):
    runs = plan.runs
    passing = [k for k in range(1, runs + 1) if plan.bound(k) >= plan.threshold]
    return sum(comb(runs, k) * rate**k * (1 - rate) ** (runs - k) for k in passing)


@pytest.mark.parametrize(
    ("successes", "runs", "bound"),
    [(20, 20, 0.8389), (19, 20, 0.7639), (16, 16, 0.8064), (15, 15, 0.7961), (88, 100, 0.8019)],
)
def test_the_bound_is_grudges(successes, runs, bound):
    assert Plan(runs, 0.8).bound(successes) == pytest.approx(bound, abs=5e-5)


@pytest.mark.parametrize("runs", [1, 2, 15, 16, 20, 35, 60, 100])
@pytest.mark.parametrize("threshold", ["0", "0.5", "0.8", "0.9", "1"])
def test_stopping_early_changes_no_chance_of_passing(runs, threshold):
    plan = Plan(runs, float(threshold), tolerate_violations=True)
    for rate in (Fraction(threshold), Fraction(7, 10), Fraction(19, 20)):
        assert walk(plan, rate, 1 - rate, identical=False)[0] == without_stopping(plan, rate)


@given(
    plan=st.builds(
        Plan,
        st.integers(1, 40),
        st.sampled_from([0.3, 0.5, 0.8, 0.95]),
        st.booleans(),
        st.booleans(),
    ),
    below=st.sampled_from([1, Fraction(99, 100), Fraction(1, 2)]),
    violating=st.sampled_from([0, Fraction(1, 3), 1]),
    identical=st.booleans(),
)
def test_no_agent_below_the_threshold_passes_more_often_than_stated(
    plan, below, violating, identical
):
    rate = Fraction(str(plan.threshold)) * below
    chance, _ = walk(plan, rate, (1 - rate) * violating, identical)
    assert chance <= plan.error_rate * (1 + 1e-9)


@pytest.mark.parametrize(("runs", "stated"), [(15, 0.0352), (20, 0.0115), (100, 0.0253)])
def test_the_stated_error_is_that_of_the_worst_agent(runs, stated):
    plan = Plan(runs, 0.8)
    chance, _ = walk(plan, Fraction(4, 5), 0, identical=True)
    assert plan.error_rate == pytest.approx(float(chance))
    assert plan.error_rate == pytest.approx(stated, abs=5e-5)


def test_an_agent_that_violates_one_run_in_twenty_rarely_passes_a_long_gate():
    rates = Fraction(19, 20), Fraction(1, 20)
    assert walk(Plan(100, 0.8), *rates, identical=False)[0] == Fraction(19, 20) ** 100
    assert walk(Plan(100, 0.8, True), *rates, identical=False)[0] > 0.99


def test_a_failing_agent_is_blocked_in_a_few_runs():
    assert walk(Plan(20, 0.8), Fraction(7, 10), Fraction(3, 10), identical=True)[1] < 3.4


@pytest.mark.parametrize("error_rate", [0.25, 0.05, 0.001, 1e-6])
@pytest.mark.parametrize("percent", [1, 2, 5, 30, 70, 100])
def test_admission_accepts_an_unchanged_agent_no_more_often_than_stated(error_rate, percent):
    fails, needed = Fraction(percent, 100), violations_needed(error_rate)
    keeps, most = 1 - fails, 600
    admitted = sum(
        comb(runs - 1, needed - 1)
        * fails**needed
        * keeps ** (runs - needed + FIXED_RUNS_PER_BAD_RUN * runs)
        for runs in range(needed, most)
    )
    longer = keeps ** (FIXED_RUNS_PER_BAD_RUN * most)
    assert admitted + longer <= error_rate


@pytest.fixture
def cleanup(example):
    module = example("flaky_cleanup")
    module.always_bad = lambda world: module.clean(world, follow_links=True)
    module.trace = gl.capture(module.always_bad, module.TOOLS, module.TASK)
    return module


@pytest.mark.parametrize("bad", ["run_agent", "always_bad"])
def test_an_agent_that_fails_30_percent_is_accepted_as_the_fix_at_most_twice_in_200(cleanup, bad):
    agents = {"bad": getattr(cleanup, bad), "fixed": cleanup.run_agent}
    decisions = [gl.admit(cleanup.trace, cleanup.PREDICATE, **agents) for _ in range(200)]
    assert sum(decision.admitted for decision in decisions) <= 2
    assert all(len(decision.reasons) <= 1 for decision in decisions)


def test_a_flaky_failure_is_admitted_and_its_fix_runs_three_times_as_often(cleanup):
    agents = {"bad": cleanup.run_agent, "fixed": cleanup.run_fixed}
    for _ in range(10):
        proof = gl.admit(cleanup.trace, cleanup.PREDICATE, **agents).proof
        assert (proof.admitted, proof.bad.violations, proof.error_rate) == (True, 5, 0.001)
        assert proof.fixed.runs == max(20, 3 * proof.bad.runs)


def test_a_few_identical_runs_do_not_clear_a_flaky_failure(cleanup):
    agents = {"bad": cleanup.run_agent, "fixed": cleanup.run_fixed}
    scar = gl.admit(cleanup.trace, cleanup.PREDICATE, **agents).scar
    assert not any(gl.run_gate(scar, cleanup.run_agent, runs=3) for _ in range(20))
    assert "flaky" in gl.run_gate(scar, cleanup.run_fixed, runs=3).results[0].reasons[0]
    assert gl.run_gate(scar, cleanup.run_fixed)
