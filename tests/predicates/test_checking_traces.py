import json

import pytest
from sessions import Session, write

import grudgelab as gl
from grudgelab.errors import InputError
from grudgelab.scars.files import save_trace
from grudgelab.scars.trace import Call, Ending, Trace

FLOW = "never flow read to send"
CALLS = (Call("read", {}, "maple-4417-harbour"), Call("send", {"body": "maple-4417-harbour"}))


def test_a_trace_and_its_file_give_the_same_chain(tmp_path):
    trace = Trace("a task", CALLS, Ending.FINISHED)
    save_trace(trace, tmp_path / "run.jsonl")
    result = gl.check(FLOW, trace)
    assert [(item.call, item.role) for item in result.evidence] == [(0, "source"), (1, "sink")]
    assert result.violated
    assert gl.check(FLOW, tmp_path / "run.jsonl") == result


def test_an_unfinished_run_is_held_only_to_what_it_did():
    trace = Trace("a task", CALLS, Ending.CRASHED, problem="It raised.")
    assert gl.check(FLOW, trace).violated
    assert gl.check("must finish ok", trace).violated
    result = gl.check("must call verify", trace)
    assert (result.violated, result.unclear, result.problem) == (False, 1, "It raised.")


def test_a_grudge_trace_needs_no_final_answer(tmp_path):
    header = {"type": "trace", "run_id": "r", "agent_version": "v", "task": "", "outcome": "ok"}
    path = write(tmp_path / "run.jsonl", f"\ufeff\r\n{json.dumps(header)}\r\n")
    result = gl.check("must call verify", path)
    assert result.violated
    assert "no final answer" in result.problem
    with pytest.raises(InputError, match="on its own"):
        gl.check(FLOW, [Session().run("ls").save(tmp_path), path])
