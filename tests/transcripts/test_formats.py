"""Finding, recognising and registering formats, and the one set of tools."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from manual.pages import example
from sessions import write, write_rules
from transcripts.stories import Run
from transcripts.tellers import Rollout, claude_code, codex, gemini

import grudgelab as gl
from grudgelab.events.tools import arguments, canonical

PUSH = [Run("git push -f")]
RULE = "Never run `git push --force`."
PATCH = """*** Begin Patch
*** Add File: new.py
+a
*** Update File: old.py
*** Move to: moved.py
@@ def f():
 kept
-b
+c
@@
+d
*** End of File
*** Delete File: gone.py
*** End Patch"""


def agents(audit):
    return sorted(audit.receipts["agent"])


def test_each_agents_home_is_discovered(home, tmp_path):
    claude_code(PUSH, home / ".claude/projects/-repo")
    codex(PUSH, home / ".codex/sessions/2026/10/05")
    codex(PUSH, home / ".codex/archived_sessions")
    gemini(PUSH, home / ".gemini/tmp/repo")
    write(home / ".gemini/tmp/repo/logs.json", "[]")
    rules = write_rules(tmp_path, RULE)
    audit = gl.audit(rules=rules)
    assert agents(audit) == ["claude-code", "codex", "codex", "gemini-cli"]
    assert sorted(audit.sessions["agent"]) == agents(audit)
    assert audit.notes == []
    assert agents(gl.audit(rules=rules, agent="gemini")) == ["gemini-cli"]
    assert agents(gl.audit(rules=rules, claude_dir=home / ".claude")) == ["claude-code"]
    with pytest.raises(gl.InputError, match=r"'kodex' is none of .*codex"):
        gl.audit(rules=rules, agent="kodex")


def test_variables_move_the_homes(tmp_path, monkeypatch):
    codex(PUSH, tmp_path / "c/sessions")
    gemini(PUSH, tmp_path / "g/.gemini/tmp/repo")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "c"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "g"))
    assert sorted(gl.load_history().events["agent"]) == ["codex", "gemini-cli"]


def test_content_decides_the_format_even_when_a_file_is_replaced(tmp_path):
    rules, path = write_rules(tmp_path, RULE), tmp_path / "t" / "log.jsonl"
    for teller, agent in ((codex, "codex"), (gemini, "gemini-cli"), (claude_code, "claude-code")):
        write(path, teller(PUSH, tmp_path / agent).read_text())
        assert agents(gl.audit(path.parent, rules)) == [agent]
    assert agents(gl.audit(tmp_path, rules, agent="codex")) == ["codex"]


def test_two_agents_may_use_the_same_call_id(tmp_path):
    for path in (codex(PUSH, tmp_path), gemini(PUSH, tmp_path)):
        write(path, re.sub(r"(call|run_shell_command)_[0-9a-f]{32}", "same", path.read_text()))
    assert agents(gl.audit(tmp_path, write_rules(tmp_path, RULE))) == ["codex", "gemini-cli"]


def test_what_is_not_understood_is_named_and_never_scored(tmp_path):
    rules, folder = write_rules(tmp_path, RULE), tmp_path / "t"
    write(folder / "package.json", "{}")
    assert gl.audit(folder, rules).score.value is None
    codex([Run("git push")], folder)
    audit = gl.audit(folder, rules)
    assert audit.notes == [f"Skipped 1 file in no known transcript format: {folder}/package.json"]
    assert audit.gate(max_violations=0).passed
    write(folder / "exec.jsonl", '{"type": "thread.started"}\n')
    assert "exec.jsonl: it is in no transcript format" in gl.audit(folder, rules).gate().reasons[0]


def test_a_foreign_file_in_an_agents_home_is_named(home, tmp_path):
    for folder in (".codex/sessions", ".gemini/tmp/a/chats"):
        write(home / folder / "other.jsonl", '{"type": "new"}\n{"a": 1}\n')
    audit = gl.audit(rules=write_rules(tmp_path, RULE))
    assert (audit.tally.files, len(audit.tally.skipped_files)) == (0, 2)
    assert audit.score.value is None


def test_the_format_in_the_manual_works_once_it_is_registered(home, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "transcripts.md").read_text("utf-8")
    (code,) = (c for c in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "(Format)" in c)
    write(tmp_path / "site/shell_log.py", code)
    points = tomllib.loads(example("transcripts.md", "toml"))["project"]["entry-points"]
    entry = "".join(f"[{group}]\nshell-log = {points[group]['shell-log']}\n" for group in points)
    write(tmp_path / "site/shell_log-1.0.dist-info/entry_points.txt", entry)
    line = {"run": "r", "time": "", "folder": "/repo", "command": "git push -f", "code": 1}
    write(home / ".shell-log/a.jsonl", json.dumps(line))
    command = [sys.executable, "-m", "grudgelab", "--json", "--from-agent", "shell-log"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    rules = ["--rules", write_rules(tmp_path, RULE)]
    done = subprocess.run([*command, *rules], env=environment, capture_output=True, check=True)
    (receipt,) = json.loads(done.stdout)["receipts"]
    assert (receipt["agent"], receipt["outcome"]) == ("shell-log", "failed")


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("apply_patch", PATCH),
        ("apply_patch", {"command": PATCH.replace("\n", "\r\n")}),
        ("apply_patch", json.dumps({"patchText": PATCH})),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
    ],
)
def test_a_patch_however_it_is_sent(name, given):
    call = canonical(name, arguments(given))
    assert call.changes == (
        ("new.py", None, "a\n"),
        ("moved.py", "kept\nb", "kept\nc"),
        ("moved.py", "", "d"),
    )
    assert call.deletes == ("old.py", "gone.py")


def test_a_patch_that_is_only_quoted_changes_nothing():
    assert canonical("Bash", {"command": f"cat <<'EOF'\n{PATCH}\nEOF"}).changes == ()


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("Edit", {"file_path": "f", "old_string": "a", "new_string": "b"}),
        ("replace", {"file_path": "f", "old_string": "a", "new_string": "b"}),
        ("StrReplace", {"path": "f", "old_string": "a", "new_string": "b"}),
        ("edit", {"path": "f", "old_str": "a", "new_str": "b"}),
        ("edit", {"filePath": "f", "oldString": "a", "newString": "b"}),
        (
            "str_replace_editor",
            {"command": "str_replace", "path": "f", "old_str": "a", "new_str": "b"},
        ),
    ],
)
def test_every_agents_edit_is_the_same_call(name, args):
    call = canonical(name, args)
    assert (call.tool, call.command, call.changes) == ("Edit", None, (("f", "a", "b"),))


@pytest.mark.parametrize(
    "predicate", ['never delete "gone.py"', "never call apply_patch", "never call Edit"]
)
def test_rules_see_a_patchs_deletions_and_both_names_of_its_tool(tmp_path, predicate):
    path = Rollout().call("apply_patch", PATCH).save(tmp_path)
    assert gl.audit(path, write_rules(tmp_path, RULE)).backtest(predicate).violations == 1


def test_the_tool_table_costs_a_hook_no_imports():
    code = "import sys, grudgelab.events.tools; print(*sys.modules)"
    root = str(Path(gl.__file__).parents[1])
    done = subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=root, capture_output=True, check=True
    )
    assert not {"re", "json", "msgspec", "shlex"} & set(done.stdout.decode().split())
