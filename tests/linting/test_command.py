import json

from commands import grudgelab
from sessions import write


def test_findings_fail_the_command_only_over_a_limit(project):
    project.write({"CLAUDE.md": "# Map\n\nSee `src/cart.py`.\n"})
    run = grudgelab("lint", project.top)
    assert run.returncode == 0
    assert "CLAUDE.md:3: warning stale_path: `src/cart.py` does not exist." in run.stdout
    assert grudgelab("lint", project.top / "CLAUDE.md", "--max-warnings", 0).returncode == 1
    ignoring = grudgelab("lint", project.top, "--max-warnings", 0, "--ignore", "stale_path")
    assert ignoring.returncode == 0


def test_a_project_with_no_rule_file_does_not_pass(project, home):
    write(home / ".claude/CLAUDE.md", "- Keep functions small.\n")
    run = grudgelab("lint", project.top, "--max-warnings", 0, "--json")
    assert (run.returncode, json.loads(run.stdout)["passed"]) == (2, False)


def test_it_takes_misfires_flags_and_gives_the_same_bytes(project, tmp_path):
    config = tmp_path / "config"
    write(config / "CLAUDE.md", "See `src/cart.py`.\n")
    write(config / "rules/web.md", "@gone.md\n")
    project.write({"CLAUDE.md": "See `docs/gone.md`.\n"})
    words = ("lint", config, "--base-dir", project.top, "--json")
    first, second = (grudgelab(*words, "--project-dir", project.top).stdout for _ in range(2))
    assert first == second
    subjects = [finding["subject"] for finding in json.loads(first)["findings"]]
    assert subjects == ["src/cart.py", "gone.md", "docs/gone.md"]
    assert len(json.loads(grudgelab(*words).stdout)["findings"]) == 2
