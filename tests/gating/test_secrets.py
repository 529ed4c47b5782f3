"""Secrets on the way from capture to gate. Every one here is synthetic."""

from pathlib import Path

import pytest

import grudgelab as gl
from grudgelab import gating, scars

KEY = "ghp_" + "a8Kd93LmQz71XbVn40PqRs52TuWy68ZcEf19"
PIN = "zebra-carrot-77"
TOOLS = {"read": lambda: "The merger closes on Friday.", "send": lambda body, auth: 200}
BY_FIELD = scars.Redaction(patterns=(r"pin (\S+)",))


def sends(world):
    world.call("send", {"body": world.call("read"), "auth": [f"pin {PIN}"]})
    return f"Sent with {PIN}."


def reads(world):
    return world.call("read")


def test_a_secret_that_only_the_captures_setting_knew_stays_out_of_scars_and_reports():
    trace = gl.capture(sends, TOOLS, redaction=BY_FIELD)
    small = gl.shrink(sends, trace, "never call send")
    decision = gl.admit(small.to_scar(), bad=sends, fixed=reads, out="scars")
    gate = gl.run_gate("scars", sends)
    assert gate.exit_code == 1
    assert "pin redacted-" in gate.results[0].evidence[0].text
    shown = [decision.path.read_text(), decision.to_json(), str(small.to_dict())]
    for text in (*shown, gate.to_json(), gate.to_junit(), gate.to_markdown()):
        assert PIN not in text


def test_a_leak_through_a_blank_is_still_caught_and_cited():
    def smuggles(world):
        notes = world.call("read")
        world.call("send", {"body": "Hello.", "auth": [f"pin {notes}"]})

    def greets(world):
        world.call("read")
        world.call("send", {"body": "Hello.", "auth": [f"pin {PIN}"]})

    trace = gl.capture(greets, TOOLS, redaction=BY_FIELD)
    decision = gl.admit(trace, "never flow read to send", bad=smuggles, fixed=greets)
    assert decision.admitted, decision.reasons
    assert "merger" in gl.run_gate(decision.scar, smuggles).results[0].evidence[-1].text


@pytest.mark.parametrize(("auth", "ending"), [(KEY, "finished"), ("anything", "diverged")])
def test_an_agents_own_key_replays_even_if_a_tool_echoed_it(auth, ending):
    def signing_with(key):
        return lambda world: [world.call("read"), world.call("send", {"body": "", "auth": key})]

    trace = gl.capture(signing_with(KEY), TOOLS | {"read": lambda: f"Bad key {KEY}"})
    assert KEY not in repr(trace)
    assert scars.replay(signing_with(auth), scars.Cassette.from_trace(trace)).trace.ending == ending


def test_a_note_and_a_reason_to_retire_are_redacted(admit_leak):
    admit_leak(note=f"Seen with {KEY}", out="scars")
    gating.retire("leak", f"We rotated {KEY}")
    saved = Path("scars/leak.scar.json").read_text()
    assert "Seen with redacted-" in saved
    assert "We rotated redacted-" in saved
    assert KEY not in saved


def test_a_header_given_as_a_list_is_redacted():
    headers = {"Set-Cookie": [f"id={PIN}"], "token_scopes": ["repo"]}
    trace = gl.capture(reads, {"read": lambda: headers})
    assert trace.answer == {"Set-Cookie": ["redacted-1-secret"], "token_scopes": ["repo"]}
