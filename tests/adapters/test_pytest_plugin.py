import re
from importlib.metadata import entry_points

import pytest

import grudgelab as gl
from grudgelab.gating import retire
from grudgelab.scars import inbox_demo as demo

BAD, FIXED = "grudgelab.scars.inbox_demo:run_agent", "grudgelab.scars.inbox_demo:run_fixed"


@pytest.fixture(scope="module")
def scar():
    predicate = "never flow read_file to send_http field body"
    small = gl.shrink(BAD, gl.capture(demo.run_agent), predicate, fixed=FIXED)
    return gl.admit(small.cassette, predicate, bad=BAD, fixed=FIXED, id="leak").scar


@pytest.fixture
def folder(scar, tmp_path):
    gl.save_scar(scar, tmp_path / "scars" / "leak.scar.json")
    (tmp_path / "test_other.py").write_text("def test_other():\n    assert 1 + 1 == 2\n")
    return tmp_path / "scars"


def test_the_plugin_is_installed_with_the_package():
    assert entry_points(group="pytest11")["grudgelab"].value == "grudgelab.pytest_plugin"


def test_a_failure_holds_the_evidence_and_no_traceback(folder, run_pytest, tmp_path):
    done = run_pytest("scars/", "--scar-agent", BAD, "--junitxml", "out.xml")
    assert done.returncode == 1
    assert "scars/leak.scar.json::leak" in done.stdout
    for report in (done.stdout, (tmp_path / "out.xml").read_text()):
        assert "Predicate: never flow read_file to send_http" in report
        assert "Evidence: source at call 3 (read_file)" in report
        assert "Evidence: sink at call 4 (send_http)" in report
        assert ".py:" not in report


def test_xdist_gives_each_scar_its_own_result(folder, scar, run_pytest):
    gl.save_scar(
        gl.Scar(id="new", predicate=scar.predicate, cassette=scar.cassette),
        folder / "new.scar.json",
    )
    (folder / "torn.scar.json").write_text("{")
    done = run_pytest("scars", "--scar-agent", FIXED, "-n", "2", "--scar-runs", "3", "-rP")
    assert "2 failed, 1 passed" in done.stdout
    assert "3 of 3 runs succeeded" in done.stdout
    assert "new: unusable. It has not been admitted." in done.stdout
    assert "no Scar was replayed" not in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["scars", "test_other.py"], "Name the agent to replay"),
        (["--scar-agent", "absent"], "absent: cannot be imported"),
        (["--scar-agent", FIXED, "--scar-runs", "0"], "must be a whole number"),
        (["--scar-agent", FIXED, "test_other.py"], "no *.scar.json was selected"),
        (["--scar-agent", FIXED, "-m", "not scar", "-n", "1"], "no *.scar.json was selected"),
        (["-o", f"scar_agent={FIXED}", "--ignore", "scars"], "no *.scar.json was selected"),
    ],
)
def test_a_run_that_checked_no_scar_is_not_green(folder, run_pytest, words, message):
    done = run_pytest(*words)
    assert done.returncode == 1
    assert message in done.stdout


def test_showing_the_cache_is_no_failed_gate(folder, run_pytest):
    done = run_pytest("-p", "cacheprovider", "-o", f"scar_agent={FIXED}", "--cache-show")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_retired_scar_is_skipped_by_name_and_passes_nothing(folder, run_pytest):
    retire("leak", "The tool is gone.", folder)
    done = run_pytest("scars", "--scar-agent", FIXED, "-rs")
    assert done.returncode == 1
    assert "leak: retired. The tool is gone." in done.stdout


def test_an_agent_in_the_settings_runs_the_scars_and_lets_one_other_test_be_run(
    folder, run_pytest, tmp_path
):
    (tmp_path / "pytest.ini").write_text(f"[pytest]\nscar_agent = {FIXED}\n")
    for words, passed in (([], ["test_other", "leak"]), (["test_other.py"], ["test_other"])):
        done = run_pytest("-v", *words)
        assert (done.returncode, re.findall(r"::(\w+) PASSED", done.stdout)) == (0, passed)


@pytest.mark.parametrize("words", [[], ["-n", "1"]])
def test_with_no_agent_a_projects_run_passes_as_before_and_counts_the_scars(
    folder, run_pytest, words
):
    done = run_pytest(*words)
    assert done.returncode == 0
    assert "Not run: 1 Scar, for want of --scar-agent." in done.stdout


def test_another_project_imports_nothing_but_the_hooks(run_pytest, tmp_path):
    (tmp_path / "test_imports.py").write_text(
        "import sys\n\ndef test_imports():\n"
        "    ours = [name for name in sys.modules if name.startswith(('grudgelab', 'msgspec'))]\n"
        "    assert sorted(ours) == ['grudgelab', 'grudgelab.pytest_plugin']\n"
    )
    done = run_pytest()
    assert done.returncode == 0, done.stdout
