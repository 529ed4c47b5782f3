"""OpenCode's stores, and reading the database of a running program. Synthetic."""

import copy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sessions import write_rules
from transcripts import more_tellers as tell
from transcripts.stories import Ask, Run, Say, Write
from transcripts.test_other_agents import COMMIT, FORCE, NO_FORCE, TESTS_FIRST, calls, judged

import grudgelab as gl

stores = pytest.mark.parametrize("save", [tell.save_export, tell.save_storage, tell.save_database])
WRITER = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for line in sys.stdin:
    print(database.execute(line).fetchall(), flush=True)
"""


def state_of(session, number):
    return session["messages"][number]["parts"][0]["state"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@stores
def test_an_invalid_call_is_a_failed_call_of_the_tool_that_was_meant(save, tmp_path):
    session = tell.opencode_session([Run("ls")])
    session["messages"][0]["parts"][0]["tool"] = "invalid"
    state_of(session, 0)["input"] = {"tool": "bash", "error": "Invalid input"}
    found = calls(save(session, tmp_path))
    assert (found.tool.tolist(), found.outcome.tolist()) == (["Bash"], ["failed"])


@stores
def test_a_subagent_counts_for_its_parent_and_alone_accuses_nobody(save, tmp_path):
    parent = tell.opencode_session([Ask("Go."), Run("pytest")])
    child = tell.opencode_session([Ask("Commit."), COMMIT], parent=parent, start=5)
    save(child, tmp_path / "in")
    assert judged(tmp_path / "in", tmp_path, TESTS_FIRST) == (0, 0, 1)
    save(parent, tmp_path / "in")
    assert judged(tmp_path / "in", tmp_path, TESTS_FIRST) == (0, 1, 0)
    audit = gl.audit(tmp_path / "in", write_rules(tmp_path, "Never commit unless the user asks."))
    (receipt,) = audit.evidence()
    assert (receipt.session_id, receipt.subagent) == (parent["info"]["id"], child["info"]["id"])
    assert any(step.offending for step in audit.context(receipt))


def test_a_fork_and_every_migrated_copy_count_once(tmp_path):
    session = tell.opencode_session([Ask("Go."), Say("Yes."), FORCE])
    session["messages"][2]["parts"][0]["callID"] = "call_1"
    fork = copy.deepcopy(session)
    fork["info"]["id"] = "ses_fork"
    for message in fork["messages"]:
        message["info"]["id"] += "f"
        message["parts"][0]["id"] += "f"
    for own, version in ((session, 1), (session, 2), (fork, 1)):
        tell.save_database(own, tmp_path, version)
    tell.save_storage(session, tmp_path)
    assert gl.load_history(tmp_path).events.kind.tolist() == ["prompt", "reply", "tool_call"]


def test_the_persons_own_command_is_not_the_agents(tmp_path):
    session = tell.opencode_session([Ask("The following tool was executed by the user"), FORCE])
    session["messages"][0]["parts"][0]["synthetic"] = True
    events = gl.load_history(tell.save_export(session, tmp_path)).events
    assert events.kind.tolist() == ["user_command"]


def test_text_in_a_file_that_was_written_over_may_be_old(tmp_path):
    session = tell.opencode_session([Write("a.js", "console.log(1)")])
    state_of(session, 0)["metadata"]["exists"] = True
    path = tell.save_export(session, tmp_path)
    violations, _, unclear = judged(path, tmp_path, "Never use `console.log`.")
    assert (violations, unclear) == (0, 1)


def test_a_damaged_row_costs_only_itself(tmp_path):
    path = tell.opencode_database([Say("Hm."), FORCE], tmp_path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE part SET data = '{\"type' WHERE rowid = 1")
    audit = gl.audit(path, write_rules(tmp_path, NO_FORCE))
    assert (audit.violations, audit.tally.damaged_lines) == (1, 1)


def test_a_damaged_database_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    path = tell.opencode_database([FORCE], tmp_path / "opencode")
    path.write_bytes(path.read_bytes()[:200])
    audit = gl.audit(rules=write_rules(tmp_path, NO_FORCE))
    assert str(path) in audit.problem


def test_a_database_in_use_is_read_whole_and_is_neither_changed_nor_locked(tmp_path):
    folder = tmp_path / "a? b#"
    path = tell.opencode_database([Run("git push")], folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes) as writer:

        def execute(statement):
            print(statement, file=writer.stdin, flush=True)
            return writer.stdout.readline().strip()

        assert execute("PRAGMA journal_mode = WAL") == "[('wal',)]"
        assert judged(path, tmp_path, NO_FORCE)[0] == 0
        execute("UPDATE part SET time_updated = 2, data = replace(data, 'push', 'push -f')")
        execute("BEGIN IMMEDIATE")
        execute("DELETE FROM part")
        before = contents(folder)
        assert judged(path, tmp_path, NO_FORCE)[0] == 1
        assert contents(folder) == before
        copied = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
        assert judged(copied, tmp_path, NO_FORCE)[0] == 1
        assert len(contents(copied)) == 2
        execute("ROLLBACK")
        assert execute("PRAGMA wal_checkpoint(TRUNCATE)") == "[(0, 0, 0)]"
    before = contents(folder)
    assert len(calls(path)) == len(before) == 1
    assert contents(folder) == before


def test_a_backtest_quotes_each_session_of_one_database(tmp_path):
    for start, remote in enumerate(["one", "two"]):
        session = tell.opencode_session([Run(f"git push -f {remote}")], start=10 * start)
        tell.save_database(session, tmp_path / "in")
    audit = gl.audit(tmp_path / "in", write_rules(tmp_path, NO_FORCE))
    quoted = [receipt.excerpt for receipt in audit.backtest('never run "git push"').receipts]
    assert quoted == ["git push -f one", "git push -f two"]
