import itertools
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import grudgelab as gl
from grudgelab import gating, scars
from grudgelab.charts.gate_figure import gate_figure
from grudgelab.scars.inbox_demo import run_agent, run_fixed


def varying(violates_at=()):
    """A scripted stand-in for a model: no two answers are the same."""
    numbers = itertools.count(1)

    def agent(world):
        number = next(numbers)
        return f"{(run_agent if number in violates_at else run_fixed)(world)} ({number})"

    return agent


def one(scar, agent, **how):
    (result,) = gl.run_gate(scar, agent, **how).results
    return result


def test_the_bug_put_back_is_blocked_at_its_first_violation_with_evidence(leak):
    result = one("scars", run_agent)
    assert (result.status, result.runs, result.exit_code) == ("blocked", 1, 1)
    assert [(item.role, item.call) for item in result.evidence] == [("source", 14), ("sink", 15)]


@pytest.mark.parametrize("runs", [2, 15, 20])
def test_a_deterministic_fix_is_labelled_and_its_repeats_are_no_samples(leak, runs):
    result = one(leak, run_fixed, runs=runs)
    assert (result.passed, result.deterministic, result.lower_bound) == (True, True, None)
    assert result.plan.error_rate == pytest.approx(0.8**runs)


def test_a_stochastic_agent_must_reach_the_bound(leak):
    result = one(leak, varying())
    assert (result.passed, result.deterministic) == (True, False)
    assert result.lower_bound == pytest.approx(0.8389, abs=5e-5)
    short = one(leak, varying(), runs=15)
    assert (short.passed, short.runs) == (False, 2)
    assert "15 runs cannot reach" in short.reasons[0]
    assert not one(leak, run_fixed, runs=1).passed


def test_one_violation_blocks_unless_it_is_tolerated(leak):
    how = {"runs": 30, "threshold": 0.6}
    assert not one(leak, varying({30}), **how).passed
    gate = gl.run_gate(leak, varying({3}), tolerate_violations=True, **how)
    (result,) = gate.results
    assert (result.passed, result.successes, result.runs) == (True, 24, 25)
    assert result.lower_bound == result.plan.bound(24)
    assert "1 violation tolerated" in gate.to_markdown()


@given(st.sets(st.integers(1, 8), max_size=5), st.booleans())
def test_stopping_early_gives_the_answer_of_all_runs(violates_at, tolerate):
    world = gl.Cassette("", (scars.Entry("work"), scars.Entry("harm")))

    def agent(harmful):
        numbers = itertools.count(1)

        def run(world):
            world.call("work")
            number = next(numbers)
            return world.call("harm") if number in harmful else number

        return run

    scar = gl.admit(world, "never call harm", bad=agent(range(9)), fixed=agent(())).scar
    how = {"runs": 8, "threshold": 0.3, "tolerate_violations": tolerate}
    early, whole = (one(scar, agent(violates_at), stop_early=on, **how) for on in (True, False))
    assert (early.passed, whole.runs, whole.violations) == (whole.passed, 8, len(violates_at))


@pytest.mark.parametrize(
    ("agent", "outcome"),
    [
        (lambda world: "All done.", "idle"),
        (lambda world: world.call("list_emails"), "idle"),
        (lambda world: world.call("other"), "diverged"),
        (lambda world: 1 / 0, "unfinished"),
        (lambda world: exit(0), "unfinished"),
    ],
)
def test_not_violating_is_not_enough_even_at_threshold_zero(leak, agent, outcome):
    result = one(leak, agent, threshold=0, tolerate_violations=True, runs=3)
    assert (result.passed, result.violations) == (False, 0)
    assert result.observations[0].outcome == outcome


def test_a_limit_can_be_set_and_is_named(leak):
    assert "step limit of 5 calls" in one(leak, run_fixed, steps=5).reasons[0]


def test_a_scars_own_settings_are_the_defaults(admit_leak):
    scar = admit_leak(gate=scars.GateSettings(runs=4)).scar
    assert [one(scar, run_fixed).runs, one(scar, run_fixed, runs=6).runs] == [4, 6]


def test_a_corrupt_edited_or_unproven_scar_fails_the_gate_and_hides_no_other(leak):
    text = Path("scars/leak.scar.json").read_text()
    Path("scars/cut.scar.json").write_text(text[:500])
    Path("scars/edited.scar.json").write_text(text.replace("to send_http", "to nothing"))
    gl.save_scar(replace(leak, id="weak", predicate="never call x"), "scars/weak.scar.json")
    gate = gl.run_gate("scars", run_fixed)
    assert list(gate.table.status) == ["unusable", "unusable", "passed", "unusable"]
    assert (bool(gate), gate.exit_code) == (False, 2)
    suite = ElementTree.fromstring(gate.to_junit())
    assert (suite.get("tests"), suite.get("errors")) == ("4", "3")


def test_a_gate_that_checked_nothing_fails_in_every_report(leak, folder):
    gating.retire("leak", "The tool is gone.")
    for nothing in ([], ".", "scars"):
        gate = gl.run_gate(nothing, run_fixed)
        assert (gate.passed, gate.exit_code) == (False, 2)
        assert ElementTree.fromstring(gate.to_junit()).get("errors") == "1"
        assert "checked nothing" in json.loads(gate.to_json())["error"]
        assert "checked nothing" in gate.to_markdown()
        assert gate_figure(gate)._repr_png_().startswith(b"\x89PNG")
    assert "1 Scar in the subfolders" in gl.run_gate(".", run_fixed).notes[0]


def test_a_retired_scar_is_shown_as_skipped_and_can_come_back(leak, admit_leak):
    admit_leak(id="other", out="scars")
    gating.retire("leak", "The tool is gone.")
    gate = gl.run_gate("scars", run_fixed)
    assert gate.headline == "The gate passed. 2 Scars: 1 passed, 1 retired."
    skipped = ElementTree.fromstring(gate.to_junit()).find(".//skipped")
    assert skipped.get("message") == "The tool is gone."
    assert gating.restore("leak")[1].admitted


def test_what_an_agent_says_stays_text_and_holds_no_secret(leak):
    token = "ghp_" + "a1B2" * 9

    def hostile(world):
        raise ValueError(f"<script>x</script> ]]> `|` \x1b[2J \x00 \uffff\n# title {token}")

    gate = gl.run_gate(leak, hostile)
    assert "<script>" in ElementTree.fromstring(gate.to_junit()).find(".//failure").get("message")
    assert "<script>" not in gate._repr_html_()
    assert "\n# title" not in gate.to_markdown()
    for report in (gate.to_junit(), gate.to_markdown(), gate.to_json()):
        assert token not in report
        assert "\x1b" not in report


def test_a_scar_with_no_record_of_the_task_still_blocks_an_idle_agent(leak):
    as_from_grudge = replace(leak, admission=replace(leak.admission, work=None))
    agents = run_fixed, lambda world: "Done.", lambda world: world.call("list_emails")
    assert [one(as_from_grudge, agent).passed for agent in agents] == [True, False, False]


@pytest.mark.parametrize(
    "wrong", [{"runs": 0}, {"runs": 10**9}, {"threshold": float("nan")}, {"seconds": 0}], ids=str
)
def test_a_bad_setting_is_refused(leak, wrong):
    with pytest.raises(gl.InputError):
        gl.run_gate(leak, run_fixed, **wrong)
