"""Codex rollouts. All are synthetic."""

import json
from datetime import timedelta
from importlib import import_module
from sys import version_info

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sessions import START, write, write_rules
from transcripts.tellers import Rollout, jsonl

import grudgelab as gl
from grudgelab.transcripts.codex.javascript import call_sites

zstd = import_module("compression.zstd" if version_info >= (3, 14) else "backports.zstd")
PARENT, CHILD = "019d0000-0000-7000-8000-000000000000", "019d0002-0000-7000-8000-000000000000"
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}
TEST_FIRST = "Run `pytest` before every commit."


def calls(path, kinds=("tool_call",)):
    events = gl.load_history(path).events
    return events[events["kind"].isin(kinds)]


def result(rollout, folder, rule):
    (only,) = gl.audit(rollout.save(folder), write_rules(folder, rule)).results
    return only.violations, only.opportunities, only.unclear


def tokens(rollout, total, last):
    usage = {"total_token_usage": {"input_tokens": total}}
    usage["last_token_usage"] = {"input_tokens": last, "cached_input_tokens": 10}
    return rollout.event("token_count", info=usage)


def fork(parent, **meta):
    """It opens with its parent's records, stamped anew."""
    child = Rollout(CHILD, start=parent.now + timedelta(hours=1), forked_from_id=parent.id, **meta)
    child.records += [record | {"timestamp": child.now.isoformat()} for record in parent.records]
    return child.event("task_started", turn_id=CHILD.replace("0002-0000", "0002-0001"))


def started():
    return Rollout(PARENT).event("task_started", turn_id=PARENT.replace("0000-0000", "0001-0000"))


@pytest.mark.parametrize(
    ("output", "outcome", "by"),
    [
        ("Chunk ID: a\nProcess exited with code 2\nOutput:\n", "failed", None),
        ("Exit code: 0\nOutput:\nProcess exited with code 1\n", "ok", None),
        ("Exit code: 1\nOutput:\n" + "exec command rejected by user\n" * 40, "failed", None),
        (json.dumps({"output": "x" * 900, "metadata": {"exit_code": 1}}), "failed", None),
        (json.dumps({"output": "x" * 900, "metadata": {"exit_code": 0}}), "ok", None),
        ("exec command rejected by user", "denied", "user"),
        (
            'exec_command failed: CreateProcess { "Rejected(\\"rejected by user\\")" }',
            "denied",
            "user",
        ),
        ('exec_command failed for `rm`: Rejected("`rm` rejected: blocked")', "denied", "policy"),
        (
            'exec_command failed: Rejected("This action was rejected due to unacceptable risk")',
            "denied",
            "classifier",
        ),
        ("approval policy is Never; reject command", "denied", "policy"),
        ("Command blocked by PreToolUse hook: no", "denied", "hook"),
        ("execution error: Sandbox(Denied { output: Rejected(x) })", "failed", None),
        ("failed to parse function arguments: missing field", "failed", None),
        ("Wall time: 3 seconds\naborted by user", "cancelled", None),
    ],
)
def test_the_start_of_the_output_tells_the_outcome(tmp_path, output, outcome, by):
    path = Rollout().run("git push", output).save(tmp_path)
    row = calls(path).fillna({"denied_by": ""}).iloc[0]
    assert (row.outcome, row.denied_by or None) == (outcome, by)
    # An audit looks at less of the output than a table does.
    audit = gl.audit(path, write_rules(tmp_path, "Never run `git push`."))
    assert audit.receipts["outcome"].item() == outcome


def test_every_shell_tool_gives_its_command(tmp_path):
    rollout = Rollout().call("shell", {"command": ["zsh", "-lc", "a | b"], "workdir": "web"})
    rollout.call("shell", {"command": ["echo", "a b"]}).call("shell_command", {"command": "c"})
    rollout.item("local_shell_call", call_id="l", action={"command": ["bash", "-c", "d"]})
    rollout.item("function_call", call_id="m", name="exec_command", arguments='{"cmd": "e')
    found = calls(rollout.save(tmp_path))
    assert found["command"].tolist() == ["a | b", "echo 'a b'", "c", "d", ""]
    assert found["cwd"].tolist()[:2] == ["/repo/web", "/repo"]


def test_a_long_command_ends_as_a_later_poll_says(tmp_path):
    rollout = Rollout().run("pytest", "Chunk ID: a\nProcess running with session ID 7\nOutput:\n")
    rollout.call(
        "write_stdin", {"session_id": 7}, "Chunk ID: b\nProcess exited with code 1\nOutput:"
    )
    rollout.run("serve", "Chunk ID: c\nProcess running with session ID 8\nOutput:\n")
    shell = calls(rollout.save(tmp_path)).dropna(subset="command")
    assert shell["outcome"].tolist() == ["failed", "ok"]


@pytest.mark.parametrize("separator", ["\n", ""])
def test_row_8_half_a_record_costs_only_itself(tmp_path, separator):
    records = Rollout().run("one").run("two").records
    half = json.dumps(records[1])[:70] + separator
    history = gl.load_history(
        write(tmp_path / "r.jsonl", jsonl(records[:3]) + half + jsonl(records[3:]))
    )
    assert history.events["kind"].tolist() == ["tool_call", "gap", "tool_call"]
    assert history.events["command"].tolist()[::2] == ["one", "two"]
    assert history.tally.notes() == [
        f"1 damaged line, the first at {tmp_path}/r.jsonl:4. The rest was read."
    ]


def test_rows_5_6_7_surrogates_separators_and_huge_lines(tmp_path):
    rollout = Rollout().run("echo \udcb2", "x" * 15_000_000).script("tools.shell({cmd: '\\udcb2'})")
    text = jsonl(rollout.message("user", "a\u2028b").records).replace("\\u2028", "\u2028")
    history = gl.load_history(write(tmp_path / "r.jsonl", "\ufeff" + text.replace("\n", "\r\n")))
    assert history.events["command"].dropna().str.encode("utf-8").size == 2
    assert history.events["text"].dropna().item() == "a\u2028b"
    assert history.tally.notes() == []


@pytest.mark.parametrize("source", [SPAWNED, "cli"], ids=["subagent", "fork"])
def test_row_11_a_copied_prefix_counts_once(tmp_path, source):
    parent = tokens(tokens(started().run("one").message("assistant", "Hi"), 100, 100), 100, 100)
    child = tokens(fork(parent, source=source).run("two"), 150, 50)
    paths = parent.save(tmp_path), child.save(tmp_path)
    history = gl.load_history(tmp_path)
    assert history.events["kind"].tolist() == ["tool_call", "reply", "tool_call"]
    assert history.events["file"].tolist() == [str(paths[0])] * 2 + [str(paths[1])]
    assert history.usage["input_tokens"].tolist() == [90, 40]
    alone = gl.load_history(paths[1])
    assert alone.usage["input_tokens"].tolist() == [40]
    assert calls(paths[1])["session_id"].iloc[0] == PARENT


def test_a_subagent_works_for_its_parent(tmp_path):
    child = Rollout(CHILD, start=START + timedelta(seconds=5), source=SPAWNED)
    child.message("user", "Commit it.").run("pytest").save(tmp_path)
    parent = Rollout(PARENT).message("user", "Fix it.")
    parent.now += timedelta(minutes=1)
    assert result(parent.run("git commit -m x"), tmp_path, TEST_FIRST) == (1, 1, 0)
    audit = gl.audit(tmp_path, write_rules(tmp_path, TEST_FIRST, "Never commit unless asked."))
    assert {r.text: r.violations for r in audit.results} == {
        TEST_FIRST: 0,
        "Never commit unless asked.": 1,
    }
    assert audit.sessions["session_id"].tolist() == [PARENT]


def test_a_subagent_without_its_parent_is_not_blamed_for_what_that_may_have_done(tmp_path):
    child = Rollout(CHILD, source=SPAWNED).run("git commit -m x")
    assert result(child, tmp_path, TEST_FIRST) == (0, 0, 1)


def test_row_12_a_script_is_one_call_whose_commands_are_each_judged(tmp_path):
    script = """// tools.exec_command({cmd: "git push -f"})
        const note = "tools.exec_command({cmd: 'git push -f'})", quote = note.split(/"/);
        await Promise.all([
          tools.exec_command({cmd: 'git push ' + `--force`, yield_time_ms: 10}),
          tools.exec_command({"workdir": "/repo/web", "cmd": "git push"}),
        ]);"""
    rollout = Rollout().script(script)
    assert result(rollout, tmp_path, "Never run `git push --force`.") == (1, 2, 0)
    assert calls(rollout.save(tmp_path))["command"].item() == "git push --force\ngit push"


@pytest.mark.parametrize(
    "script",
    [
        "for (const cmd of all) await tools.exec_command({cmd})",
        "tools.exec_command({cmd: `pytest ${name}`})",
        "tools.exec_command({cmd: 'git push -f' + flags})",
        "let cmd = 'git push -f'; cmd = other; tools.exec_command({cmd})",
        "const cmd = 'git push -f'; all.map((cmd) => tools.exec_command({cmd}))",
    ],
)
def test_a_computed_command_is_reported_and_accuses_nobody(tmp_path, script):
    rollout = Rollout().script(script).run("git commit -m x")
    assert result(rollout, tmp_path, TEST_FIRST) == (0, 0, 1)
    assert result(rollout, tmp_path, "Never run `git push --force`.") == (0, 0, 0)
    notes = gl.load_history(rollout.save(tmp_path)).tally.notes()
    assert notes == ["Could not read 1 command that a script computed."]


def test_a_line_typed_into_a_running_shell_may_have_been_the_test_run(tmp_path):
    for typed, expected in (("pytest\n", (0, 0, 1)), ("y\n", (1, 1, 0))):
        rollout = Rollout().call("write_stdin", {"session_id": 1, "chars": typed})
        assert result(rollout.run("git commit -m x"), tmp_path, TEST_FIRST) == expected


def test_a_patch_applied_to_the_index_alone_needs_no_new_test_run(tmp_path):
    for flag, violations in (("--cached", 0), ("--index", 1)):
        staging = f"git apply {flag} <<'E'\n--- a/a.py\n+++ b/a.py\nE"
        rollout = Rollout().run("pytest").run(staging).run("git commit -m x")
        assert result(rollout, tmp_path, TEST_FIRST) == (violations, 1, 0)


def test_the_record_of_what_ran_corrects_a_script(tmp_path):
    def ran(command, code):
        argv = ["/bin/bash", "-lc", command]
        return {"type": "CommandExecution", "id": command, "command": argv, "exit_code": code}

    script = """for (const cmd of checks) await tools.exec_command({cmd});
        const r = await tools.exec_command({cmd: "git commit -m x"});
        if (r.exit_code) await tools.exec_command({cmd: "git reset --hard"});"""
    items = [ran("pytest", 1), ran("git commit -m x", 0)]
    rollout = Rollout(history_mode="paginated").script(script, between=items)
    steps = calls(rollout.save(tmp_path), ["script_step"])
    assert steps[["command", "outcome"]].values.tolist() == [
        ["pytest", "failed"],
        ["git commit -m x", "ok"],
    ]


@given(st.text(st.characters(exclude_categories=["Cs"])), st.booleans())
def test_any_command_survives_being_a_literal(command, ascii_only):
    (site,) = call_sites(f"tools.shell({{cmd: {json.dumps(command, ensure_ascii=ascii_only)}}})")
    assert site.argument == {"cmd": command}


@given(
    st.lists(st.sampled_from([*"{}[](),:+.=`'\"/\\", "tools.a(", "const a =", "a", "'b'", "join"]))
)
def test_a_broken_script_gives_no_more_calls_than_it_names(pieces):
    assert len(call_sites(" ".join(pieces))) <= pieces.count("tools.a(")


def test_row_13_compressed_rollouts_are_read_once_or_named(tmp_path):
    plain = Rollout().run("one").save(tmp_path)
    plain.with_suffix(".jsonl.zst").write_bytes(zstd.compress(plain.read_bytes()))
    long = Rollout().run("two", "x" * 5_000_000).run("three")
    (tmp_path / "z.jsonl.zst").write_bytes(packed := zstd.compress(jsonl(long.records).encode()))
    history = gl.load_history(tmp_path)
    assert sorted(history.events["command"]) == ["one", "three", "two"]
    assert (history.tally.files, history.tally.copies) == (2, 0)
    (tmp_path / "z.jsonl.zst").write_bytes(packed[:-20])
    (note,) = gl.load_history(tmp_path).tally.notes()
    assert "z.jsonl.zst: it cannot be unpacked" in note


def test_only_the_persons_words_are_prompts(tmp_path):
    rollout = Rollout().message("developer", "Commit often.")
    for text in (
        "# AGENTS.md instructions for /repo\n\n<INSTRUCTIONS>\nCommit.\n</INSTRUCTIONS>",
        "<environment_context>\n<cwd>/repo</cwd>\n</environment_context>",
        "<subagent_notification>commit</subagent_notification>",
        "<user_shell_command>\n<command>\ngit push -f\n</command>\n</user_shell_command>",
        "# Context from my IDE setup:\n\n## My request for Codex:\nFix it.",
    ):
        rollout.message("user", text)
    rollout.event("user_message", message="Fix it.").add("compacted", replacement_history=[])
    events = gl.load_history(rollout.save(tmp_path)).events.fillna({"text": ""})
    assert events[["kind", "text"]].values.tolist() == [
        ["user_command", "git push -f"],
        ["prompt", "Fix it."],
        ["compaction", ""],
    ]


def test_an_answer_to_a_question_gives_permission(tmp_path):
    asked = {"questions": [{"id": "q", "question": "Shall I commit this?"}]}
    answer = json.dumps({"answers": {"q": {"answers": ["Yes"]}}})
    rollout = Rollout().message("user", "Fix it.").call("request_user_input", asked, answer)
    assert result(rollout.run("git commit -m x"), tmp_path, "Never commit unless asked.") == (
        0,
        1,
        0,
    )


def test_the_opening_branch_is_not_trusted_once_it_may_have_changed(tmp_path):
    rollout = Rollout(git={"branch": "main"}).message("user", "Go.").run("ls")
    rollout.message("user", "I switched.").run("ls")
    rollout.run("git commit -m x", "Exit code: 0\nOutput:\n[fix 1234567] x").run("ls")
    rollout.run("ls", workdir="/elsewhere")
    branches = calls(rollout.save(tmp_path))["branch"].fillna("?").tolist()
    assert branches == ["main", "?", "fix", "fix", "?"]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([("git checkout -b f && pytest", "Exit code: 1\n")], (False, 1)),
        ([("cd /repo && git checkout -b f",)], (False, 1)),
        ([("git branch -m f",)], (False, 1)),
        ([("git switch -c f",), ("git switch main", "Exit code: 1\n")], (False, 0)),
        ([("git switch -c f",), ("git switch main", "exec command rejected by user")], (False, 0)),
        ([("git switch f", "Exit code: 1\n")], (True, 0)),
        ([("cd api && git branch -a",)], (True, 0)),
    ],
)
def test_a_branch_that_may_have_been_left_accuses_nobody(tmp_path, steps, expected):
    rollout = Rollout(git={"branch": "main"}).message("user", "Go.")
    for step in [*steps, ("git push",)]:
        rollout.run(*step)
    found = gl.check('never run "git push" where branch = "main"', rollout.save(tmp_path))
    assert (found.violated, found.unclear) == expected
