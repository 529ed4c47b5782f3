"""The audit notebook, in real kernels, under plain papermill and under our command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import sync_playwright

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "audit.ipynb"
INPUTS = "-p transcripts history -p rules rules.md -p json_out result.json"


def run(*words):
    return subprocess.run([sys.executable, "-P", "-m", *words], capture_output=True, text=True)


def papermill(words):
    return run("papermill", str(NOTEBOOK), "out.ipynb", *f"{INPUTS} {words}".split())


def command(words):
    return run("grudgelab", *f"notebook audit --out out.ipynb {INPUTS} {words}".split())


def outputs():
    cells = nbformat.read("out.ipynb", as_version=4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


def shown(kind):
    return "".join(output.get("data", {}).get(kind, "") for output in outputs())


def saved_gate():
    return json.loads(Path("result.json").read_text())["gate"]


def test_papermill_passes_within_the_thresholds(project):
    done = papermill("-p max_violations 1 -p min_score 50 -p since 20261102 --inject-paths")
    assert done.returncode == 0, done.stderr
    assert saved_gate()["passed"]
    assert "Gate passed" in shown("text/plain")


def test_corrections_are_reported_and_a_stale_one_fails_the_gate(project):
    entry = '[[rule]]\nfile = "rules.md"\ntext = "Never touch the ledger."\ndisabled = true'
    check = "[[check]]\npredicate = 'never say emoji'"
    Path("grudgelab.toml").write_text(f"version = 1\n{entry}\n{check}\n")
    done = command("-p max_violations 9")
    assert done.returncode == 2
    assert "Corrected by grudgelab.toml: 1 added." in done.stdout
    assert "Stale correction" in done.stderr
    assert "Never touch the ledger." in shown("text/html")


def test_papermill_fails_only_after_the_chart_the_receipts_and_the_json(project):
    done = papermill("-p max_violations 0 -p until None")
    assert done.returncode == 1
    assert "1 violation, over the limit of 0." in done.stderr
    assert shown("image/png")
    assert "origin main" in shown("text/html")
    assert outputs()[-1].traceback == ["1 violation, over the limit of 0."]
    assert not saved_gate()["passed"]


def test_papermill_fails_on_a_misspelt_threshold_and_leaves_no_earlier_result(project):
    Path("result.json").write_text('{"gate": {"passed": true}}')
    done = papermill("-p max_violation 0")
    assert done.returncode == 1
    assert "Did you mean max_violations?" in done.stderr
    assert not Path("result.json").exists()


def test_the_command_uses_its_own_interpreter_and_prints_stable_json(project, monkeypatch):
    other = project / "jupyter" / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "Another", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(project / "jupyter"))
    (project / "msgspec.py").write_text("raise ImportError('a module of the audited project')")
    first, second = (command("-p max_violations 1 --json") for _ in range(2))
    assert (first.returncode, first.stderr) == (0, "")
    assert first.stdout == second.stdout
    verdict = json.loads(first.stdout)
    assert (verdict["violations"], verdict["score"]["value"]) == (1, 50)
    assert verdict["gate"] == saved_gate()


@pytest.mark.parametrize(
    ("rules", "words", "code", "reason"),
    [
        ("Never run `git push --force`.", "-p min_score 90", 1, "under the minimum of 90"),
        ("Never run `terraform destroy`.", "", 1, "Nothing was checked"),
        ("Be thoughtful.", "", 2, "none that can be checked"),
        ("Be thoughtful.", "-p since 2026-11-03 -p until 2026-11-01", 2, "is later than until"),
    ],
)
def test_the_command_says_plainly_why_it_failed(project, rules, words, code, reason):
    Path("rules.md").write_text(f"- {rules}\n")
    done = command(words)
    assert done.returncode == code
    (line,) = done.stderr.splitlines()
    assert reason in line
    assert reason in outputs()[-1].evalue


def test_a_crash_is_never_taken_for_a_verdict(project, home):
    startup = home / ".ipython" / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "break.py").write_text("import sys; sys.modules['grudgelab.adherence'] = None")
    Path("result.json").write_text('{"gate": {"passed": true}}')
    done = command("")
    assert done.returncode == 2
    assert "The notebook crashed (ModuleNotFoundError" in done.stderr
    assert outputs()[-1].ename == "ModuleNotFoundError"
    assert not Path("result.json").exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_shows_a_failed_gate_without_the_network(project):
    assert command("-p max_violations 0 --html out.html").returncode == 1
    address = (project / "out.html").as_uri()
    requests, complaints = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        assert page.locator("img").first.evaluate("image => image.naturalWidth") > 100
        text = page.inner_text("body")
    assert "git push --force origin main" in text
    assert "Gate failed" in text
    assert "Traceback" not in text
    assert (requests, complaints) == ([address], [])
