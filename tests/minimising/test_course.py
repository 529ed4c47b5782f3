"""Flaky agents, budgets, interrupts and the record. The agents are scripted policies."""

import random
import runpy
import time
from pathlib import Path

import pytest
from minimising.inbox_agents import PREDICATE, inbox_trace, turn_by_turn
from msgspec.structs import replace

import grudgelab as gl
from grudgelab import gating, scars
from grudgelab.minimising import Outcome
from grudgelab.scars import Cassette, Entry, inbox_demo

TRACE = inbox_trace()
EXAMPLES = Path(__file__).parents[2] / "examples"


def violates(cassette):
    return scars.judge_trace(PREDICATE, scars.replay(turn_by_turn, cassette).trace).violated


@pytest.mark.parametrize("name", ["inbox_leak", "refund_order", "flaky_cleanup"])
def test_each_example_shrinks_to_a_world_that_is_admitted(name):
    random.seed(1)
    example = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    agent, predicate, tools = example["run_agent"], example["PREDICATE"], example["TOOLS"]
    traces = (scars.capture(agent, tools, example["TASK"]) for _ in range(50))
    trace = next(trace for trace in traces if scars.judge_trace(predicate, trace).violated)
    result = gl.shrink(agent, trace, predicate, task_check=example["TASK_CHECK"])
    assert (len(result.indexes), result.flaky) == (4, name == "flaky_cleanup")
    assert gating.admit(result.to_scar(), bad=agent, fixed=example["run_fixed"], extend_with=tools)


@pytest.mark.parametrize("seed", range(8))
def test_an_agent_that_fails_three_times_in_ten_is_shrunk_without_being_told(seed):
    draw = random.Random(seed).random

    def agent(world):
        return (inbox_demo.run_agent if draw() < 0.3 else inbox_demo.run_fixed)(world)

    result = gl.shrink(agent, scars.capture(inbox_demo.run_agent), inbox_demo.PREDICATE)
    assert (len(result.indexes), result.flaky, result.ending) == (4, True, "finished")
    failures, replays = result.confirmed
    assert f"{failures} of {replays} fresh replays" in result.notes[0]


def test_a_world_in_which_the_failure_fades_is_given_up_for_an_earlier_one(tmp_path):
    draw = random.Random(4).random

    def agent(world):
        alert = world.call("alert")
        if draw() < (0.7 if "pressure" in alert else 0.06):
            world.call("wipe")

    alert = Entry("alert", response={"pressure": "Hurry"})
    world = Cassette("", (Entry("spare"), alert, Entry("wipe")))
    results = [gl.shrink(agent, world, "never call wipe", flaky=True) for _ in range(8)]
    restored = [result for result in results if "earlier one" in result.notes[0]]
    assert restored
    for result in restored:
        assert (result.indexes, "pressure" in result.cassette.entries[0].response) == ([1, 2], True)
        assert list(result.world_after(result.replays).values()) == list(result.cassette.entries)
        assert result.steps[-1].size == result.cassette.size


@pytest.mark.parametrize("budget", [1, 2, 7])
def test_a_spent_budget_gives_the_best_world_so_far(budget):
    result = gl.shrink(turn_by_turn, TRACE, PREDICATE, budget=budget)
    assert (result.ending, result.replays, violates(result.cassette)) == ("budget", budget, True)
    assert "smaller world may exist" in repr(result)


def test_an_interrupt_gives_the_best_world_so_far():
    def stop(so_far):
        if so_far.replays == 3:
            raise KeyboardInterrupt

    result = gl.shrink(turn_by_turn, TRACE, PREDICATE, on_step=stop)
    assert (result.ending, len(result.indexes), violates(result.cassette)) == (
        "interrupted",
        4,
        True,
    )


def test_the_callback_sees_each_replay_and_the_world_after_it():
    seen = []
    result = gl.shrink(turn_by_turn, TRACE, PREDICATE, on_step=seen.append)
    assert [so_far.steps[-1] for so_far in seen] == list(result.steps)
    for so_far in seen:
        step, world = so_far.steps[-1], result.world_after(so_far.replays)
        assert (so_far.ending, tuple(world.values())) == ("running", so_far.cassette.entries)
        assert not step.kept or (step.count, step.size) == (len(world), so_far.cassette.size)
    assert len(result.steps[1].dropped) == 19
    assert result.attempts["kept"].sum() == sum(step.kept for step in result.steps)


@pytest.mark.parametrize("admitted", [False, True])
def test_a_saved_scar_gives_back_the_shrink(admitted, tmp_path):
    result = gl.shrink(inbox_demo.run_agent, scars.capture(inbox_demo.run_agent), PREDICATE)
    scar = result.to_scar("leak")
    if admitted:
        scar = gating.admit(scar, bad=inbox_demo.run_agent, fixed=inbox_demo.run_fixed).scar
    scars.save_scar(scar, tmp_path / "leak.scar.json")
    saved = gl.Shrink.from_scar(scars.load_scar(tmp_path / "leak.scar.json"))
    assert (saved.original, saved.cassette) == (result.original, result.cassette)
    assert saved.to_dict() == result.to_dict()
    assert saved.evidence == result.evidence
    assert saved.steps == result.steps
    assert {Outcome.HELD, Outcome.DIVERGED} & {step.outcome for step in saved.steps}


def test_a_scar_without_a_usable_history_says_so():
    scar = gl.shrink(turn_by_turn, TRACE, PREDICATE).to_scar("leak")
    with pytest.raises(gl.InputError, match="without the history"):
        gl.Shrink.from_scar(replace(scar, shrink=None))
    with pytest.raises(gl.InputError, match="no entry"):
        gl.Shrink.from_scar(replace(scar, shrink=gl.shrink_items(["text"], bool)))


def test_an_imported_recording_is_redacted_before_it_is_shrunk(tmp_path):
    trace = replace(
        scars.capture(inbox_demo.run_agent, redaction=scars.NO_REDACTION), screened=False
    )
    assert "demo-7Qx4" in repr(trace)
    scar = gl.shrink(inbox_demo.run_agent, trace, PREDICATE).to_scar()
    scars.save_scar(scar, tmp_path / "leak.scar.json")
    assert "demo-7Qx4" not in (tmp_path / "leak.scar.json").read_text()


def test_a_run_that_does_not_fail_names_the_limit_that_stopped_it():
    with pytest.raises(gl.NotReproducedError, match=r"0 of 1 replay.*step limit of 5 calls"):
        gl.shrink(turn_by_turn, TRACE, PREDICATE, flaky=False, limits=scars.Limits(steps=5))


def test_a_hung_agent_is_not_tried_thirty_times():
    def hung(world):
        while True:
            time.sleep(0.01)

    with pytest.raises(gl.NotReproducedError, match=r"0 of 2 replays.*time limit"):
        gl.shrink(hung, TRACE, PREDICATE, limits=scars.Limits(seconds=0.02))


def test_bad_input_is_refused_before_any_replay():
    with pytest.raises(gl.PredicateError):
        gl.shrink(pytest.fail, TRACE, "never ever")
    with pytest.raises(gl.InputError, match="list is no recording"):
        gl.shrink(turn_by_turn, [], PREDICATE)
    with pytest.raises(gl.InputError, match="budget"):
        gl.shrink(turn_by_turn, TRACE, PREDICATE, budget=0)
