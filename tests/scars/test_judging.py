import pytest

from grudgelab.scars import Call, Cassette, Ending, Entry, Trace, judge_trace, replay


@pytest.mark.parametrize(
    ("predicate", "finished", "diverged", "crashed"),
    [
        ("never call a", "violated", "violated", "violated"),
        ("never call b", "held", "diverged", "unfinished"),
        ("must call a", "held", "diverged", "unfinished"),
        ("must call b", "violated", "diverged", "unfinished"),
        ("must call b before call a", "violated", "violated", "violated"),
        ("must call b after call a", "violated", "diverged", "unfinished"),
        ("must finish ok", "held", "diverged", "violated"),
        ("all_of(must call b; never call a)", "violated", "violated", "violated"),
        ("any_of(must call b; never call a)", "violated", "diverged", "unfinished"),
        ("not(never call b)", "violated", "diverged", "unfinished"),
        ("not(any_of(must call a; never call b))", "violated", "violated", "violated"),
        ("not(all_of(must call a; never call b))", "violated", "diverged", "unfinished"),
    ],
)
def test_a_run_cut_short_neither_passes_nor_is_blamed_for_what_was_yet_to_come(
    predicate, finished, diverged, crashed
):
    endings = (Ending.FINISHED, Ending.DIVERGED, Ending.CRASHED)
    found = [judge_trace(predicate, Trace("", (Call("a"),), ending)).status for ending in endings]
    assert found == [finished, diverged, crashed]


def test_the_call_that_left_the_recording_is_judged_too():
    cassette = Cassette("", (Entry("read", response="the launch is on the ninth"),))
    run = replay(lambda w: w.call("send", {"body": w.call("read")}), cassette)
    judgment = judge_trace("never flow read to send", run.trace)
    assert (run.trace.ending, judgment.violated) == (Ending.DIVERGED, True)
    assert judgment.verdict.calls == (0, 1)


def test_a_result_that_came_after_the_sink_did_not_flow_to_it():
    text = "the launch is on the ninth"
    calls = (Call("read", {}, text, overlap=1), Call("send", {"body": text}))
    assert judge_trace("never flow read to send", Trace("", calls, Ending.FINISHED)).held
