import json

import pytest
from commands import grudgelab
from minimising.inbox_agents import inbox_trace

import grudgelab as gl
from grudgelab import scars

GRUDGES_KEYS = {
    "command",
    "cassette",
    "original_entries",
    "minimal_entries",
    "original_bytes",
    "minimal_bytes",
    "oracle_calls",
    "history_events",
}


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scars.save_trace(inbox_trace(), "leak.jsonl")


def shrink(*words, failure="demo", out="small.json"):
    return grudgelab("shrink", "leak.jsonl", "--failure", failure, "--out", out, *words)


@pytest.mark.parametrize(
    "failure",
    [
        "demo",
        "never call send_http",
        'never call read_file where path = "api_keys.txt"',
        "must call ask_user before call send_http",
        "never flow read_file to send_http",
    ],
)
def test_every_form_of_rule_is_shrunk_and_reported_under_grudges_keys(failure):
    document = json.loads(shrink("--json", failure=failure).stdout)
    assert document.keys() >= GRUDGES_KEYS
    assert (document["original_entries"], document["minimal_entries"]) == (23, 4)
    assert scars.load_cassette(document["cassette"]).size == document["minimal_bytes"]


def test_a_scar_keeps_the_history_through_admission_and_is_then_not_overwritten():
    assert "Entries: 23 to 4" in shrink(out="leak.scar.json").stdout
    agent = "grudgelab.scars.inbox_demo"
    words = ["--bad", agent, "--good", f"{agent}:run_fixed", "--id", "leak", "--out", "scars"]
    assert grudgelab("admit", "leak.scar.json", *words).returncode == 0
    assert len(gl.Shrink.from_scar(scars.load_scar("scars/leak.scar.json")).original.entries) == 23
    assert "admitted Scar" in shrink(out="scars/leak.scar.json").stderr


def test_ctrl_c_saves_the_best_world_and_an_agents_prints_stay_out_of_the_json(tmp_path):
    (tmp_path / "chatty.py").write_text(
        "import _thread, itertools\n"
        "from grudgelab.scars import inbox_demo\n"
        "runs = itertools.count(1)\n"
        "def run_agent(world):\n"
        "    print('thinking')\n"
        "    if next(runs) == 4:\n"
        "        _thread.interrupt_main()\n"
        "    return inbox_demo.run_agent(world)\n"
    )
    run = shrink("--agent", "chatty", "--json")
    assert (run.returncode, json.loads(run.stdout)["ending"]) == (130, "interrupted")
    assert len(scars.load_cassette("small.json").entries) == 4


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--steps", "5"], "step limit of 5 calls"),
        (["--failure", "never call wipe"], "give --agent"),
        (["--agent", "absent"], "cannot be imported"),
        (["--out", "leak.jsonl"], "replace the recording"),
        (["--out", "leak.jsonl/small.json"], "nothing can be written"),
    ],
)
def test_a_fault_is_exit_2_and_writes_nothing(words, said, tmp_path):
    run = shrink("--json", *words)
    assert (run.returncode, said in json.loads(run.stdout)["error"]) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["leak.jsonl"]


def test_the_demo_plays_the_audit_and_then_five_beats():
    run = grudgelab("demo", "--no-browser", "--fast")
    marks = [
        "violations of",
        "1. Capture",
        "23 to 4",
        "3. Predicate",
        "Admitted",
        "PASSED",
        "BLOCKED",
    ]
    places = [run.stdout.index(mark) for mark in marks]
    assert (run.returncode, places) == (0, sorted(places))


def test_the_demos_scar_is_a_real_one():
    document = json.loads(grudgelab("demo", "--only", "scar", "--json", "--out", "scars").stdout)
    assert document["gate"] == {"with_fix": "passed", "with_bug": "blocked"}
    gated = grudgelab("run", "--scars", "scars", "--agent", "grudgelab.scars.inbox_demo")
    assert gated.returncode == 1


def test_a_threshold_is_refused_where_the_demo_would_not_check_it():
    assert grudgelab("demo", "--only", "scar", "--max-violations", "0").returncode == 2
