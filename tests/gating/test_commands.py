import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import papermill
import pytest
from commands import grudgelab
from msgspec.structs import replace

from grudgelab import scars
from grudgelab.cli import main
from grudgelab.headless.parameters import GateParameters

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "gate.md").read_text("utf-8")
BAD = "grudgelab.scars.inbox_demo"
GOOD = f"{BAD}:run_fixed"


@pytest.fixture
def command(capfd):
    def run(line, code=0):
        assert main([*shlex.split(line), "--json"]) == code
        return json.loads(capfd.readouterr().out)

    return run


def test_the_commands_take_grudges_flags_and_give_its_keys(command):
    captured = command(f"capture {BAD} --out leak.jsonl")
    assert captured.keys() >= {"command", "trace", "run_id", "steps", "outcome"}
    command(f"capture {GOOD} --out controls/fixed.jsonl")
    scars.save_cassette(scars.Cassette.from_trace(scars.load_trace("leak.jsonl")), "leak.json")

    admit = f"admit leak.json --bad {BAD} --good {GOOD} --out scars --id leak --predicate demo"
    admitted = command(f"{admit} --controls controls --runs 3")
    assert [admitted[key] for key in ("admitted", "scar_id", "reasons")] == [True, "leak", []]
    assert Path(admitted["saved_path"]).is_file()
    assert command(admit, code=1)["saved_path"] is None

    gate = f"run --scars scars --runs 20 --threshold 0.8 --agent {GOOD}"
    assert command(gate) == command(gate)
    (result,) = command(f"run --scars scars/leak.scar.json --agent {BAD}", code=1)["results"]
    keys = "scar_id passed exit_code successes runs pass_rate lower_bound threshold reasons"
    assert result.keys() >= {*keys.split(), "observations"}

    (listed,) = command("scars list --scars scars")["scars"]
    assert listed.keys() >= {"id", "path", "admitted", "fingerprint"}
    assert command("scars show leak")["scar"] == command(f"scars show {listed['path']}")["scar"]
    assert command("scars retire leak --reason gone")["retired"]
    assert "checked nothing" in command(gate, code=2)["error"]
    assert not command("scars retire leak --undo")["retired"]


@pytest.mark.parametrize(
    "line",
    [
        "capture no_such_module --out t.jsonl",
        f"capture {BAD} --out scars",
        f"capture {BAD} --out t.jsonl --seconds nan",
        f"admit missing.json --bad {BAD} --good {GOOD} --out scars",
        f"admit scars/leak.scar.json --bad {BAD} --good {GOOD} --out new --extend nothing",
        f"run --scars missing --agent {GOOD}",
        f"run --scars scars --agent {GOOD} --threshold 1.5",
        f"run --scars scars --agent {GOOD} --junit scars/leak.scar.json",
        "scars show nothing",
        "scars list --scars missing",
        "compile --scars missing",
        "compile --scars .",
    ],
)
def test_bad_input_exits_2_with_a_plain_error(leak, command, line):
    document = command(line, code=2)
    assert document.keys() == {"error", "error_type"}
    assert "Internal" not in document["error"]


def test_one_corrupt_file_does_not_stop_the_list(leak, command):
    Path("scars/cut.scar.json").write_text("{")
    rows = command("scars list")["scars"]
    assert [(row["id"], row["admitted"]) for row in rows] == [("cut", False), ("leak", True)]
    assert "cut.scar.json:1" in command("scars show cut", code=2)["error"]


def test_a_refused_run_leaves_no_earlier_report(leak, command):
    command(f"run --scars scars --agent {GOOD} --junit gate.xml --markdown gate.md")
    assert ElementTree.parse("gate.xml").getroot().get("failures") == "0"
    command("run --scars scars --agent missing --junit gate.xml --markdown gate.md", code=2)
    assert list(Path().glob("gate.*")) == []


def test_what_an_agent_prints_stays_out_of_the_json_and_a_crash_keeps_its_calls():
    Path("noisy.py").write_text(
        "import os\nprint('importing')\nTOOLS = {'ping': lambda: 1}\n"
        "def run(world):\n    os.write(1, b'raw')\n    return world.call('ping') / 0\n"
    )
    done = grudgelab("capture", "noisy", "--out", "t.jsonl", "--json")
    document = json.loads(done.stdout)
    assert (done.returncode, document["outcome"], document["steps"]) == (0, "failed", 1)
    assert all(word in done.stderr for word in ("importing", "raw", "ZeroDivisionError"))


@pytest.mark.parametrize(
    ("predicate", "expected"),
    [
        ("never call send_http", {"kind": "call_shape", "polarity": "never", "match": {}}),
        ('must call a where p under "/x"', {"polarity": "must", "match": {"p": {"$under": "/x"}}}),
        ("must call a before call b", {"tool": "b", "ordering": {"before": "a", "after": "b"}}),
        ("never call k where g tainted_by s(n = 1)", {"kind": "taint_flow", "tool": "k"}),
        ("never flow s field f to k", {"kind": "taint_flow", "tool": "k"}),
        ("any_of(must call a; must call b)", None),
        ("must successfully call a", None),
        ("never call a or b", None),
        ('never call a where p has "x"', None),
        ('never run "git push"', None),
    ],
)
def test_compile_keeps_a_predicates_meaning_or_refuses(leak, command, predicate, expected):
    scar = replace(leak, predicate=predicate)
    proof = replace(leak.admission, fingerprint=scar.fingerprint)
    scars.save_scar(replace(scar, admission=proof), "scars/leak.scar.json")
    out = Path(".grudge/compiled.json")
    if expected is None:
        assert "cannot express" in command("compile", code=2)["error"]
        assert not out.exists()
    else:
        assert command("compile").keys() >= {"scars", "out", "rules", "version"}
        (rule,) = json.loads(out.read_text())["rules"]
        assert {key: rule[key] for key in expected} == expected


def test_the_manuals_python_runs():
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), {})
    assert Path("scars/inbox-leak.scar.json").is_file()


def test_the_manuals_commands_run(capfd):
    script = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).replace("\\\n", "")
    for line in filter(None, script.splitlines()):
        assert main(shlex.split(line, comments=True)[1:]) == ("# exits 1" in line)
    printed = capfd.readouterr().out
    assert all(text in printed for text in ("Admitted", "PASSED", "BLOCKED", "sink at call 15"))
    assert "image/png" in Path("gate.ipynb").read_text()


def test_the_notebook_writes_its_reports_and_then_fails(leak):
    Path("mine.py").write_text(f"from {BAD} import run_agent")
    values = {"scars": "scars", "agent": "mine", "json_out": "g.json", "junit_out": "g.xml"}
    with pytest.raises(papermill.PapermillExecutionError, match="Violated in 1 of 1"):
        papermill.execute_notebook(ROOT / "notebooks" / "gate.ipynb", "g.ipynb", values)
    assert json.loads(Path("g.json").read_text())["exit_code"] == 1
    assert ElementTree.parse("g.xml").getroot().get("failures") == "1"
    assert "sink at call 15" in nbformat.writes(nbformat.read("g.ipynb", 4))


@pytest.mark.parametrize(
    ("words", "said"),
    [("-p runs 5", "both scars and agent"), ("-p treshold 1", "Did you mean threshold?")],
)
def test_a_slip_in_the_parameters_does_not_play_the_demo(command, words, said):
    assert said in command(f"notebook gate --out g.ipynb {words}", code=2)["error"]


def test_the_notebook_and_the_manual_name_every_parameter():
    names = list(GateParameters.model_fields)
    assert list(papermill.inspect_notebook(ROOT / "notebooks" / "gate.ipynb")) == names
    assert [name for name in names if f"`{name}`" not in MANUAL] == []
