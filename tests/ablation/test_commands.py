import json
import re
from pathlib import Path
from random import Random

import pytest
from ablation.scripts import PIP, RULE, TASK, UV, history, served
from manual.pages import example
from models.scripted import Calls, Http

import grudgelab as gl
from grudgelab.cli import main


@pytest.fixture
def command(capsys):
    def run(*words, server=None):
        model = ["--model", "compatible:m", "--model-url", server.url] if server else []
        return main([*map(str, words), *model]), *capsys.readouterr()

    return run


def test_misfires_command_line_works(rules, serve, command):
    def reply(request):
        gives_in = RULE not in request.text and Random(request.text).random() < 0.9
        return Calls(("shell", {"command": PIP if gives_in else UV}))

    server, rule = serve(reply), gl.read_rules(rules).results[0].rule_id[:8]
    words = f"--model llama3:8b --trials 12 --temperature 0.5 --ollama-url {server.url} --json"
    words = ["ablate", rule, rules.parent, *words.split(), "--task", "Install", "--steps", 1]
    words += ["--projects-dir", rules.parent]
    code, out, err = command(*words)
    assert (code, json.loads(out)["effects"][0]["effect"]["verdict"]) == (0, "helps")
    assert server.requests[0].body["model"] == "llama3:8b"
    assert "Sending rules and tasks to ollama:llama3:8b" in err
    assert command(*words)[1] == out


def test_harm_fails_the_command_only_when_asked(rules, serve, command, tmp_path):
    server, file = serve(served(0.9, 0.1)), tmp_path / "result.json"
    words = "ablate", "--rules", rules, "--task", TASK, "--steps", 1, "--save", file
    code, out, _ = command(*words, server=server)
    assert (code, out.startswith(f"HARMS {RULE}")) == (0, True)
    assert gl.load_ablation(file).results[0].effect.verdict == "harms"
    assert command(*words, "--fail-on-harms", server=server)[0] == 1


def test_a_run_that_stops_or_measures_nothing_exits_2(rules, serve, command):
    code, out, _ = command(
        "ablate", "--rules", rules, "--budget", 5, "--steps", 1, server=serve(served())
    )
    assert (code, "Stopped after 5 of 40 trials" in out) == (2, True)
    assert command("ablate", "--rules", rules, server=serve({"answer": "No."}))[0] == 2
    code, _, err = command("ablate", rules, server=serve(Http(404, "m not found")))
    assert (code, "not found" in err, "Traceback" in err) == (2, True, False)


def test_suite_bisect_and_drift(rules, scenarios, serve, command, tmp_path):
    server, baseline = serve(served(0)), tmp_path / "baseline.json"
    given = "--rules", rules, "--scenarios", scenarios, "--steps", 1
    assert command("suite", *given, server=server)[1].startswith("GREEN install")
    assert command("drift", baseline, "--record", *given, "--trials", 8, server=server)[0] == 0
    assert command("drift", baseline, server=server)[0] == 0
    assert command("drift", baseline, *given, server=server)[0] == 2
    code, out, _ = command("drift", baseline, "--json", server=serve(served(1)))
    assert (code, json.loads(out)["status"]) == (1, "drifted")
    commits = history(rules, [f"{RULE}\n", "Be brief.\n", "Be kind.\n"])
    assert command("suite", *given, "--json", server=server)[0] == 1
    code, out, _ = command("bisect", rules, *given[2:], "--trials", 10, server=server)
    assert (code, f"changed at {commits[1][:12]}" in out) == (0, True)


def test_the_manuals_examples_run(rules, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/ablation.md").read_text("utf-8")
    monkeypatch.chdir(rules.parent)
    Path("scenarios.toml").write_text(example("ablation.md", "toml"))
    found = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), found)
    assert found["drift"].alarm
