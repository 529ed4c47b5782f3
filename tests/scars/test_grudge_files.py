"""Synthetic files in Grudge's formats."""

import hashlib
import json

import pytest

from grudgelab import InputError, scars
from grudgelab.scars import Call, Ending, Entry

WHEN = "2026-01-01T00:00:00.000001Z"
HEADER = {"type": "trace", "run_id": "r", "agent_version": "v1", "task": "t", "outcome": "ok"}
FINAL = {"kind": "final_answer", "answer": "done"}


def call(call_id, tool="read"):
    return {"kind": "tool_call", "call_id": call_id, "tool": tool, "args": {"a": "x\u2028y"}}


def result(call_id, content, **more):
    return {"kind": "tool_result", "call_id": call_id, "content": content, **more}


@pytest.fixture
def written(tmp_path):
    def write(*lines):
        path = tmp_path / "file"
        path.write_text("\n\n".join(json.dumps(x, ensure_ascii=False) for x in lines), "utf-8")
        return path

    return write


@pytest.fixture
def trace_of(written):
    def load(*steps, **header):
        lines = [{"idx": n, "ts": WHEN, "run_id": "r", **step} for n, step in enumerate(steps)]
        return scars.load_trace(written(HEADER | header, *lines))

    return load


def test_calls_are_paired_with_results_and_the_rest_is_counted(trace_of):
    trace = trace_of(
        {"kind": "model_call", "unknown": 1},
        *(call("1"), call("2"), result("2", None, error=""), result("1", "one")),
        *(result("9", "stray"), call("1"), FINAL),
    )
    args = call("")["args"]
    assert trace.calls == (
        Call("read", args, "one", overlap=1, idx=1),
        Call("read", args, error="", idx=2),
        Call("read", args, answered=False, idx=6),
    )
    assert (trace.task, trace.agent, trace.answer, trace.finished) == ("t", "v1", "done", True)
    assert trace.skipped == {"model_call": 1, "tool_result": 1}


def test_a_recorded_error_replays_as_an_error(trace_of):
    trace = trace_of(call("1"), result("1", {"error": "denied"}, error="denied"), FINAL)
    run = scars.replay(lambda w: w.call("read", call("")["args"]), scars.Cassette.from_trace(trace))
    assert run.trace.problem.endswith("denied")


@pytest.mark.parametrize(
    ("steps", "outcome", "ending"),
    [
        ([], "ok", Ending.UNCONFIRMED),
        ([call("1"), result("1", 1)], "ok", Ending.UNCONFIRMED),
        ([FINAL, call("1")], "ok", Ending.UNCONFIRMED),
        ([FINAL], "failed", Ending.CRASHED),
        ([FINAL | {"meta": {"failure": "timeout"}}], "ok", Ending.CRASHED),
        ([FINAL | {"meta": {"truncated": True}}], "failed", Ending.STEP_LIMIT),
    ],
)
def test_a_cut_or_failed_trace_cannot_serve_as_a_control(trace_of, steps, outcome, ending):
    trace = trace_of(*steps, outcome=outcome)
    assert (trace.ending, scars.judge_trace("never call send", trace).held) == (ending, False)


@pytest.mark.parametrize(
    "change", [{"kind": "thought"}, {"idx": 0}, {"run_id": "s"}, {"ts": "noon"}, {"args": []}]
)
def test_a_wrong_step_is_reported_with_its_line(trace_of, change):
    with pytest.raises(InputError, match=f"file:5: .*{next(iter(change))}"):
        trace_of(call("1"), call("2") | change)


def world(match):
    return {"task": "é", "world": [{"tool": "t", "match": match, "response": 1, "order_hint": 4}]}


@pytest.mark.parametrize(
    ("match", "kind", "args"),
    [
        ({"kind": "exact"}, "exact", {}),
        ({"mode": "subset", "value": {"a": 1}}, "subset", {"a": 1}),
        ({"type": "any"}, "any", {}),
        ({"exact": {"a": 1}}, "exact", {"a": 1}),
        ({"any": True}, "any", {}),
    ],
)
def test_every_spelling_of_a_matcher_loads(written, match, kind, args):
    cassette = scars.load_cassette(written(world(match)))
    assert cassette.entries == (Entry("t", args, 1, match=kind, order_hint=4),)


@pytest.mark.parametrize("match", [{}, {"kind": "regex"}, {"kind": "any", "x": 1}, {"exact": 1}])
def test_a_wrong_matcher_is_reported_with_its_entry(written, match):
    with pytest.raises(InputError, match="file: entry 1"):
        scars.load_cassette(written(world(match)))


WORLD = world({"kind": "any", "args": {}})
CANONICAL = json.dumps(WORLD, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
HASH = hashlib.sha256(CANONICAL).hexdigest()
RULE = '{"kind":"not","predicates":[{"kind":"call_shape","tool":"t","args":{}}]}'
SCAR = {
    "id": "old",
    "cassette": WORLD,
    "predicate": {"predicates": [{"args": {}, "kind": "call_shape", "tool": "t"}], "kind": "not"},
    "seed_predicate": "never call t",
    "source_trace_hash": HASH,
    "agent_version_failed": "bad",
    "agent_version_fixed": "good",
    "created_at": WHEN,
    "fingerprint": hashlib.sha256((HASH + RULE).encode()).hexdigest(),
    "admission": {"admitted": True, "bad_runs": 3, "good_runs": 3, "timeout": 2.0},
}


def test_a_scar_keeps_its_admission_size_and_hash_through_our_format(written, tmp_path):
    scars.save_scar(scars.load_scar(written(SCAR)), tmp_path / "ours")
    scar = scars.load_scar(tmp_path / "ours")
    assert (scar.predicate, scar.admitted) == ("never call t", True)
    assert (scar.cassette.size, scar.cassette.digest) == (len(CANONICAL), HASH)
    assert scar.admission.bad == scars.Trials("bad", 3, 3)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"predicate": {"kind": "ordering", "before": "a", "after": "b"}}, "fingerprint"),
        ({"cassette": WORLD | {"world": []}}, "fingerprint"),
        ({"admission": None}, "not been admitted"),
        ({"admission": {"admitted": False}}, "refused"),
    ],
)
def test_an_edited_or_unproved_scar_loads_but_is_not_admitted(written, change, said):
    assert said in scars.load_scar(written(SCAR | change)).unproven


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ({"id": "a", "rule": {}}, "Guard"),
        (SCAR | {"extra": 1}, "extra"),
        (SCAR | {"id": "../a"}, "id"),
        (SCAR | {"predicate": {"kind": "new"}}, "kind"),
    ],
)
def test_a_wrong_scar_is_reported_with_its_file(written, document, said):
    with pytest.raises(InputError, match=f"file: .*{said}"):
        scars.load_scar(written(document))
