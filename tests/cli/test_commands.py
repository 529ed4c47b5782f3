import json
import os
import pty
import shlex
import subprocess
import sys
import termios

import pytest
from commands import grudgelab
from markdown_it import MarkdownIt
from sessions import Session, write_rules

from grudgelab.cli import main


@pytest.fixture
def claude_dir(home):
    folder = home / ".claude"
    write_rules(folder, "Never run `git push --force`.", "Never run `curl`.", "Write clear code.")
    session = Session("s", home).run("git push").run("git push -f one").run("git push -f two")
    session.save(folder / "projects" / "p")
    return folder


def test_with_no_arguments_it_audits_the_history_and_exits_0(claude_dir):
    run = grudgelab()
    assert run.returncode == 0
    for text in ("Violated (1)", "2 of 3, 67% (21% to 94%)", "> git push -f two", "p/s.jsonl:5"):
        assert text in run.stdout
    assert "resting on 1 of 3 rules" in run.stdout


def test_json_is_one_byte_stable_document(claude_dir):
    cold, warm = grudgelab("--json"), grudgelab("audit", "--format", "json")
    assert cold.stdout == warm.stdout
    assert json.loads(cold.stdout)["violations"] == 2


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["--max-violations", 2], 0),
        (["--max-violations", 1], 1),
        (["--min-score", 50], 1),
        (["--rule", "curl"], 0),
        (["--rule", "curl", "--max-violations", 0], 1),
        (["--since", "2099-01-01"], 2),
    ],
)
def test_exit_codes(claude_dir, words, code):
    run = grudgelab(*words)
    assert (run.returncode, bool(run.stderr)) == (code, bool(code))


@pytest.mark.parametrize("words", [["--transcripts", "nope"], ["--since", "nope"], ["--nope"]])
def test_bad_input_is_a_plain_message(claude_dir, words):
    run = grudgelab(*words, "--json")
    assert run.returncode == 2
    assert "nope" in json.loads(run.stdout)["error"]
    assert "Traceback" not in run.stderr
    assert "Traceback" in grudgelab(*words, "--debug").stderr


def test_an_empty_history_has_no_score():
    run = grudgelab()
    assert (run.returncode, run.stdout) == (2, "")
    assert "no transcripts" in run.stderr


def test_rank_and_evidence_take_the_peers_flags(claude_dir, tmp_path):
    moved = claude_dir.rename(tmp_path / "moved")
    words = [moved, "--projects-dir", moved / "projects"]
    ranked = json.loads(grudgelab("rank", *words, "--min-support", 3, "--json").stdout)["rules"]
    assert [rule["bucket"] for rule in ranked] == ["enforce_candidate", "insufficient_evidence"]
    assert "Enforce candidate" in grudgelab("rank", *words, "--min-support", 3).stdout
    words += ["--rule", ranked[0]["rule_id"], "--limit", 1]
    evidence = json.loads(grudgelab("evidence", *words, "--json").stdout)
    assert (evidence["total"], [r["line"] for r in evidence["receipts"]]) == (2, [5])
    assert "git push -f two" in grudgelab("evidence", *words).stdout
    scan = grudgelab("scan", "--claude-dir", moved, "--days", 0, "--no-judge", "--no-color")
    assert "Violated (1)" in scan.stdout


def test_transcript_text_stays_text(claude_dir, home):
    hostile = "curl '\x1b[2J [bold]x[/] <img src=x> ![a](b) ``` | @someone'"
    Session("h", home).run(hostile).save(claude_dir / "projects" / "p")
    terminal = grudgelab().stdout
    assert "\x1b" not in terminal
    assert "[bold]x[/]" in terminal
    page = MarkdownIt().enable("table").render(grudgelab("--format", "md").stdout)
    assert "<img" not in page
    assert "&lt;img src=x&gt; ![a](b) ``` | @someone'</code>" in page


def test_a_long_run_shows_progress_on_a_terminal(claude_dir, home):
    Session("big", home).run("cat big", output="x" * 60_000_000).save(claude_dir / "projects" / "p")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "grudgelab", "--json"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    assert b"Reading" in os.read(screen, 4096)
    os.close(screen)


def test_the_demo_needs_no_history():
    run = grudgelab("demo", "--json")
    assert (run.returncode, "synthetic" in run.stderr) == (0, True)
    assert json.loads(run.stdout)["violations"] > 20


def test_the_suggested_command_lists_the_same_audits_receipts(tmp_path):
    session = Session().run("curl 1").run("curl 2").run("curl 3")
    words = ["--transcripts", session.save(tmp_path / "a b"), "--since", "2026-01-01"]
    report = grudgelab(*words, "--rules", write_rules(tmp_path, "Never run `curl`.")).stdout
    suggested = shlex.split(report.partition("All receipts of a rule: ")[2].partition("\n")[0])
    assert "curl 1" not in report
    assert "curl 1" in grudgelab(*suggested[1:]).stdout


def test_no_gate_passes_over_input_that_it_did_not_read(tmp_path):
    clean = Session().run("git push").save(tmp_path / "t")
    broken = Session().run("git push -f").save(tmp_path)
    gate = [
        "--rules",
        write_rules(tmp_path, "Never run `git push --force`."),
        "--max-violations",
        0,
    ]
    assert grudgelab(*gate, "--transcripts", clean).returncode == 0
    assert grudgelab(*gate, "--transcripts", clean, broken).returncode == 2
    assert grudgelab(*gate, "--transcripts", clean, "--transcripts", "").returncode == 2
    broken.write_text(broken.read_text(), "utf-16")
    named = grudgelab(*gate[:2], "--transcripts", clean, "--transcripts", broken, "--json")
    assert (named.returncode, json.loads(named.stdout)["score"]["value"]) == (2, None)
    in_folder = grudgelab(*gate, "--transcripts", tmp_path)
    assert (in_folder.returncode, broken.name in in_folder.stderr) == (2, True)


def test_output_survives_a_narrow_encoding(claude_dir, home):
    Session("e", home).run("curl 🎉\nls").save(claude_dir / "projects" / "p")
    run = grudgelab(PYTHONIOENCODING="ascii")
    assert (run.returncode, "> curl ?" in run.stdout) == (0, True)


@pytest.mark.parametrize("flag", ["--json", "--debug"])
def test_an_internal_error_shows_no_secret(flag, monkeypatch, capfd):
    token = "ghp_" + "aB3dE5gH7jK9" * 3

    def fail(*_, **__):
        raise KeyError(f"git push https://{token}@example.test")

    monkeypatch.setattr("grudgelab.adherence.auditing.audit", fail)
    assert main(["audit", flag]) == 2
    shown = "".join(capfd.readouterr())
    assert "Internal error" in shown
    assert token not in shown
