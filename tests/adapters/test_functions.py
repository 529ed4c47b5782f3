import asyncio
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pytest
from commands import grudgelab
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

import grudgelab as gl
from grudgelab import adapters, scars

TOOLS = [{"name": "a schema, as in an SDK loop"}]


class NotFoundError(Exception):
    def __init__(self, kind, key):
        super().__init__(f"no {kind} {key}")


class Query(BaseModel):
    words: list[str]


@dataclass
class Order:
    id: str
    placed: date


def both(function):
    """A capture, and the replay of it."""
    agent = adapters.agent(function)
    trace = gl.capture(agent, task="Go.")
    assert trace.finished, trace.problem
    return trace, gl.replay(agent, scars.Cassette.from_trace(trace)).trace


def test_a_tool_runs_once_in_a_capture_and_never_in_a_replay():
    ran = []

    @adapters.tool
    def delete(path, *more, force=True, log=ran, **flags):
        log.append(path)
        return len(log)

    recorded, replayed = both(lambda task: [task, delete(Path("a"), "b", quiet=1)])
    assert ran == [Path("a")]
    assert recorded.calls[0].args == {"path": "a", "more": ["b"], "force": True, "quiet": 1}
    assert recorded.answer == replayed.answer == ["Go.", 1]
    assert scars.judge_trace("never call delete", replayed).violated


def test_outside_a_run_the_agent_and_its_tools_are_as_they_were():
    marker = object()
    find = adapters.tool(lambda: marker, name="find")
    assert adapters.agent(lambda task: (task, find()))("Go.") == ("Go.", marker)


def test_results_and_errors_come_back_in_their_own_types():
    @adapters.tool
    async def search(query: Query) -> list[Order]:
        if not query.words:
            raise NotFoundError("order", "at all")
        return [Order(query.words[0], date(2026, 1, 2))]

    async def agent(task):
        (order,) = await search(Query(words=["A-1"]))
        try:
            await search(Query(words=[]))
        except NotFoundError as error:
            return [order.id, order.placed.year, str(error)]

    recorded, replayed = both(agent)
    assert recorded.answer == replayed.answer == ["A-1", 2026, "no order at all"]
    assert recorded.calls[0].args == {"query": {"words": ["A-1"]}}


def test_a_method_leaves_out_self_and_what_it_is_told_to_ignore():
    class Store:
        @adapters.tool(name="get", ignore=["connection"])
        def fetch(self, key, connection):
            return type(connection).__name__

    recorded, replayed = both(lambda task: Store().fetch("k", object()))
    assert [(call.tool, call.args) for call in recorded.calls] == [("get", {"key": "k"})]
    assert replayed.answer == "object"


def test_an_argument_with_no_json_form_ends_the_run_before_the_tool_runs():
    ran = []
    keep = adapters.tool(lambda thing: ran.append(thing), name="keep")
    trace = gl.capture(adapters.agent(lambda task: keep(object())))
    assert "The arguments of keep cannot be stored" in trace.problem
    assert ran == []


def test_a_tool_within_a_tool_is_part_of_it():
    inner = adapters.tool(lambda: 1, name="inner")
    outer = adapters.tool(lambda: inner() + 1, name="outer")
    recorded, replayed = both(lambda task: outer())
    assert [call.tool for call in recorded.calls] == ["outer"]
    assert replayed.answer == 2
    by_hand = gl.capture(lambda world: world.call("outer"), {"outer": outer})
    assert by_hand.calls == recorded.calls


def test_extending_runs_only_the_tool_that_is_named():
    ran = []
    verify = adapters.tool(lambda: ran.append("verify"), name="verify")
    refund = adapters.tool(lambda: ran.append("refund"), name="refund")
    fix = adapters.agent(lambda task: [verify(), refund()])
    world = scars.Cassette("", (scars.Entry("refund"),))
    assert len(scars.extend(fix, world, adapters.real("verify")).entries) == 2
    with pytest.raises(gl.InputError, match="left the recording at call 2"):
        scars.extend(fix, scars.Cassette("", ()), {"verify": scars.load_agent(fix).tools["verify"]})
    assert ran == ["verify", "verify"]


DESK = """
from grudgelab import adapters

verify = adapters.tool(lambda: True, name="verify")
refund = adapters.tool(lambda: True, name="refund")
bad = adapters.agent(lambda task: refund())
fix = adapters.agent(lambda task: verify() and refund())
"""


def test_the_command_extends_the_world_with_an_adapted_tool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("desk.py").write_text(DESK)
    scars.save_cassette(scars.Cassette("", (scars.Entry("refund"),)), "world.json")
    agents = "--bad", "desk:bad", "--good", "desk:fix", "--extend", "verify"
    rule = "--predicate", "must call verify before call refund"
    run = grudgelab("admit", "world.json", *agents, *rule, "--out", "scars")
    assert run.returncode == 0, run.stdout + run.stderr


def test_async_calls_made_together_overlap_in_the_record():
    @adapters.tool
    async def wait(number):
        await asyncio.sleep(0)
        return number

    async def agent(task):
        return await asyncio.gather(wait(1), wait(2))

    recorded, replayed = both(agent)
    assert recorded.calls == replayed.calls
    assert recorded.calls[0].overlap == 1


def chunks():
    yield 1


@pytest.mark.parametrize(
    ("decorate", "message"),
    [
        (lambda: adapters.tool(chunks), "not yield it"),
        (lambda: adapters.tool("search"), "pass name="),
        (lambda: adapters.tool(both, ignore=["fnuction"]), "no parameter 'fnuction'"),
    ],
)
def test_what_cannot_be_a_tool_is_refused_at_once(decorate, message):
    with pytest.raises(gl.InputError, match=message):
        decorate()


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=8))
def test_any_sequence_of_calls_replays_as_it_ran(script):
    ran = []

    @adapters.tool
    def count(step, by=1):
        ran.append(step)
        return len(ran)

    recorded, replayed = both(lambda task: [count(step=n) if k else count(n, 1) for n, k in script])
    assert replayed.answer == recorded.answer == list(range(1, len(script) + 1))
    assert len(ran) == len(script)
