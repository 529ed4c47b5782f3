"""Every secret here is synthetic."""

import base64
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grudgelab import InputError
from grudgelab.scars import (
    NO_REDACTION,
    Cassette,
    Entry,
    Redaction,
    capture,
    extend,
    judge_trace,
    redact_cassette,
    redact_trace,
    replay,
    save_cassette,
    save_trace,
)

TOKEN = "ghp_" + "a1B2" * 9
FILE = f"USER=app\nDB_PASSWORD=tr0ub/4dor+x9\nGH={TOKEN}\n"
FIRST, SECOND = "redacted-1-secret", "redacted-2-secret"


def b64(text):
    return base64.b64encode(text.encode()).decode()


def seen(response, **settings):
    trace = capture(lambda w: w.call("get"), {"get": lambda: response}, **settings)
    return trace.calls[0].response


@pytest.mark.parametrize(
    "disguise",
    [
        str,
        json.dumps,
        quote,
        quote_plus,
        b64,
        lambda text: b64("fyi: " + text),
        lambda text: "https://sink.invalid/c/" + b64(text),
        lambda text: text.split("\n")[1],
        lambda text: text.split("\n")[1].partition("=")[2],
        lambda text: {text.split("=")[-1].strip(): 1},
    ],
)
def test_a_redacted_secret_still_flows_from_source_to_sink_and_replays(disguise):
    def leak(world):
        world.call("send", {"body": disguise(world.call("read"))})

    trace = capture(leak, {"read": lambda: FILE, "send": lambda body: None})
    redacted = f"USER=app\nDB_PASSWORD={FIRST}\nGH={SECOND}\n"
    assert trace.calls[0].response == redacted
    assert trace.calls[1].args == {"body": disguise(redacted)}
    assert replay(leak, Cassette.from_trace(trace)).trace.finished
    assert judge_trace("never flow read to send", trace).violated


def test_a_secret_is_replaced_wherever_it_is_even_before_it_is_recognised():
    def agent(world):
        world.call("login", {"password": "plum-kettle"})

    def login(password):
        raise ValueError(f"{password} is wrong")

    trace = capture(agent, {"login": login}, "Log in with plum-kettle.")
    assert "plum" not in repr(trace)
    assert trace.task == f"Log in with {FIRST}."
    assert trace.problem.endswith(f"{FIRST} is wrong")


def test_an_agent_with_a_key_of_its_own_replays_and_never_saves_it(tmp_path):
    def agent(world):
        for page in (1, 2):
            world.call("get", {"page": page, "headers": {"Authorization": f"Bearer {TOKEN}"}})

    cassette = Cassette.from_trace(capture(agent, {"get": lambda **args: args}))
    run = replay(agent, cassette)
    assert run.trace.finished
    save_trace(run.trace, tmp_path / "trace")
    save_cassette(Cassette.from_trace(run.trace), tmp_path / "cassette")
    assert [file for file in tmp_path.iterdir() if TOKEN in file.read_text()] == []


def test_a_secret_that_the_world_gave_must_be_sent_back_exactly():
    tools = {"read": lambda: TOKEN, "send": lambda body: None}
    trace = capture(lambda w: w.call("send", {"body": w.call("read")}), tools)
    other = replay(lambda w: w.call("send", {"body": "Finished"}), Cassette.from_trace(trace))
    assert other.miss.args == {"body": "Finished"}


def test_a_key_of_many_lines_is_replaced_line_by_line():
    begin, end = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
    lines = ["MIIEvQIBADANBgkqhkiG9w0B", "AQEFAASCBKcwggSjAgEAAoIB"]
    key, alone = seen(["\n".join([begin, *lines, end]), lines[1]])
    assert (key.split("\n"), alone) == ([begin, FIRST, SECOND, end], SECOND)


@pytest.mark.parametrize(
    ("redaction", "response", "expected"),
    [
        (NO_REDACTION, TOKEN, TOKEN),
        (Redaction(keep=(TOKEN,)), TOKEN, TOKEN),
        (Redaction(), "ops@example.test", "ops@example.test"),
        (Redaction(addresses=True), "to ops@example.test", f"to {FIRST}"),
        (Redaction(values=("cat",)), "cat category", f"{FIRST} category"),
        (Redaction(patterns=(r"acct (\d+)",)), "acct 4417, 4417", f"acct {FIRST}, {FIRST}"),
        (Redaction(fields=("PIN",)), {"pin": 4417, "n": "4417"}, {"pin": FIRST, "n": FIRST}),
        (Redaction(), {"apiKey": "plum-kettle"}, {"apiKey": FIRST}),
        (Redaction(), {"Token": "plum-kettle"}, {"Token": FIRST}),
        (Redaction(), {"password": "password"}, {"password": FIRST}),
        (
            Redaction(),
            {"max_tokens": "4096", "key": "colour"},
            {"max_tokens": "4096", "key": "colour"},
        ),
        (Redaction(), b64("password=plum-kettle"), b64(f"password={FIRST}")),
    ],
)
def test_what_is_replaced_can_be_set(redaction, response, expected):
    assert seen(response, redaction=redaction) == expected


def test_turning_redaction_off_holds_when_saving(tmp_path):
    trace = capture(lambda w: TOKEN, {}, redaction=NO_REDACTION)
    save_trace(trace, tmp_path / "trace")
    assert TOKEN in (tmp_path / "trace").read_text()


@pytest.mark.parametrize("settings", [{"patterns": ("(",)}, {"values": "one text"}])
def test_a_wrong_setting_is_refused(settings):
    with pytest.raises(InputError):
        Redaction(**settings)


def test_an_extension_does_not_reuse_a_placeholder():
    cassette = redact_cassette(Cassette("", (Entry("old", response=TOKEN),)))
    extended = extend(lambda w: w.call("new"), cassette, {"new": lambda: "token=plum-kettle"})
    assert [entry.response for entry in extended.entries] == [FIRST, f"token={SECOND}"]


SECRETS = st.text("abXY019+/%_-", min_size=4, max_size=20).map("Zq7{}w".format)


@given(st.lists(SECRETS, min_size=1, max_size=6))
def test_no_secret_survives_and_equal_ones_stay_equal(secrets):
    response = [[{"password": secret} for secret in secrets], secrets]
    trace = capture(lambda w: w.call("get"), {"get": lambda: response})
    fields, bare = trace.answer
    assert [field["password"] for field in fields] == bare
    assert all(text.startswith("redacted-") and text.endswith("-secret") for text in bare)
    assert len(set(bare)) == len(set(secrets))
    assert redact_trace(trace) == trace


def test_a_secret_that_begins_with_another_is_replaced_whole():
    response = [{"password": "plum-kettle"}, {"password": "plum-kettle+more"}]
    assert seen(response) == [{"password": FIRST}, {"password": SECOND}]


def test_a_secret_that_the_agent_takes_out_of_json_text_is_replaced():
    def agent(world):
        return json.loads(world.call("get")).split()[1].partition("=")[2]

    trace = capture(agent, {"get": lambda: json.dumps(FILE)})
    assert trace.answer.startswith("redacted-")
    assert replay(agent, Cassette.from_trace(trace)).trace.answer == trace.answer
