"""A slip costs no file and gives no green gate, and its error says what to do."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import grudgelab as gl
from grudgelab import scars
from grudgelab.cli import main
from grudgelab.scars import inbox_demo
from grudgelab.scars.inbox_demo import PREDICATE, run_agent, run_fixed

CAPTURE = ["capture", inbox_demo.__name__, "--out"]
SHRINK = ["shrink", "leak.jsonl", "--failure", "demo", "--out"]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (CAPTURE, "scars/leak.scar.json"),
        (CAPTURE, "notes.txt"),
        (SHRINK, "scars/leak.scar.json"),
        (SHRINK, "notes.txt"),
        (SHRINK, "other.trace"),
        (SHRINK, "edited.scar.json"),
    ],
)
def test_out_replaces_no_file_of_another_kind(command, name, leak, capfd):
    for trace in ("leak.jsonl", "other.trace"):
        scars.save_trace(gl.capture(run_agent), trace)
    Path("notes.txt").write_text("A day's work.")
    Path("edited.scar.json").write_text(Path("scars/leak.scar.json").read_text() + "}")
    before = Path(name).read_bytes()
    assert main([*command, name]) == 2
    assert "--out would replace" in capfd.readouterr().err
    assert Path(name).read_bytes() == before


def test_a_command_replaces_its_own_earlier_output():
    commands = [*CAPTURE, "leak.jsonl"], [*SHRINK, "leak.json"], [*SHRINK, "leak.scar.json"]
    assert [main(words) for words in commands * 2] == [0] * 6


def test_no_real_tool_is_called_for_a_trace_that_cannot_be_saved():
    Path("marks.py").write_text(
        "TOOLS = {'mark': lambda: open('called', 'w').close()}\n"
        "def run(world): world.call('mark')\n"
    )
    assert main(["capture", "marks", "--out", "marks.py/run.jsonl"]) == 2
    assert not Path("called").exists()


def test_a_trace_is_known_under_any_name(admit_leak):
    assert main([*CAPTURE, "run.json"]) == 0
    assert admit_leak(cassette="run.json").admitted


def test_the_command_ends_though_the_agents_pool_thread_hangs(leak):
    Path("stuck.py").write_text(
        "import asyncio, time\nasync def run(world): await asyncio.to_thread(time.sleep, 600)\n"
    )
    words = ["run", "--scars", "scars", "--agent", "stuck", "--seconds", "0.2"]
    command = [sys.executable, "-m", "grudgelab", *words]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "time limit" in done.stdout


def test_an_agent_that_changes_folder_does_not_move_the_scar(admit_leak, folder):
    def wanders(world):
        os.chdir(folder / "elsewhere")
        return run_fixed(world)

    Path("elsewhere").mkdir()
    assert admit_leak(fixed=wanders, out="scars").admitted
    assert (folder / "scars" / "leak.scar.json").exists()


def test_an_empty_folder_among_several_fails_the_gate(leak):
    Path("more").mkdir()
    gate = gl.run_gate(["scars", "more"], run_fixed)
    assert gate.exit_code == 2
    assert [result.status for result in gate.results] == ["passed", "unusable"]
    assert "more: has no *.scar.json" in gate.to_junit()


def test_a_misnamed_scar_is_counted(leak):
    shutil.copy("scars/leak.scar.json", "scars/second.json")
    assert "1 JSON file" in gl.run_gate("scars", run_fixed).notes[0]


def test_shrinking_a_scar_keeps_its_gate_settings(admit_leak):
    gate = scars.GateSettings(runs=40, limits=scars.Limits(seconds=9))
    scar = admit_leak(gate=gate, task_check="must call read_email").scar
    assert gl.shrink(run_agent, scar, PREDICATE).to_scar().gate == scar.gate
    scars.save_scar(scar, "whole.scar.json")
    assert main(["shrink", "whole.scar.json", "--failure", "demo", "--out", "a.scar.json"]) == 0
    assert scars.load_scar("a.scar.json").gate == scar.gate


def test_a_fix_that_a_shrink_has_blinded_is_told_why():
    def deploying(careful):
        return lambda world: (
            (world.call("status").get("frozen") and careful) or world.call("deploy")
        )

    bad, fixed = deploying(False), deploying(True)
    trace = gl.capture(bad, {"status": lambda: {"frozen": True}, "deploy": lambda: "ok"})
    blind = gl.shrink(bad, trace, "never call deploy").to_scar()
    assert "name the fix" in gl.admit(blind, bad=bad, fixed=fixed).reasons[0]
    seeing = gl.shrink(bad, trace, "never call deploy", fixed=fixed).to_scar()
    assert gl.admit(seeing, bad=bad, fixed=fixed).admitted


def test_a_value_of_the_wrong_kind_is_named(admit_leak):
    trace = gl.capture(run_agent)
    cassette = scars.Cassette.from_trace(trace)
    slips = {
        "Shrink": lambda: admit_leak(cassette=gl.shrink(run_agent, trace, PREDICATE)),
        "Cassette": lambda: admit_leak(controls=[cassette]),
        "Decision": lambda: gl.run_gate(admit_leak(), run_fixed),
        "Trace": lambda: scars.replay(run_agent, trace),
        "Replay": lambda: scars.judge_trace(PREDICATE, scars.replay(run_agent, cassette)),
    }
    for kind, slip in slips.items():
        with pytest.raises(gl.InputError, match=f"[Aa] {kind}"):
            slip()
