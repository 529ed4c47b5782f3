"""CAST's log of reply rules, which misfire reads with `--cast-db`. Synthetic."""

import json
import shlex
import sqlite3
from contextlib import closing

import pytest
from commands import grudgelab
from sessions import write_rules

import grudgelab as gl
from grudgelab.errors import InputError
from grudgelab.reports.phrases import evidence_command

HANDOFF = "Every agent must include a Handoff block before the Work Log."
STATUS = "All agents end with Status: DONE | BLOCKED."
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def log(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "cast.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE agent_runs(session_id, started_at, status)")
        database.execute(
            "CREATE TABLE agent_protocol_violations(id INTEGER PRIMARY KEY, violation, pattern,"
            " agent_type, timestamp, raw_excerpt, session_id)"
        )
        runs = [("s", "2026-06-01T09:00:00Z", s) for s in ("DONE", "DONE", None, "x", "running")]
        database.executemany("INSERT INTO agent_runs VALUES (?, ?, ?)", runs)
        for kind in ("handoff_schema_violation", "prose_dispatch"):
            row = None, kind, None, "writer", "2026-06-01T10:00:00Z", f"No block. {SECRET}", "s"
            database.execute("INSERT INTO agent_protocol_violations VALUES (?,?,?,?,?,?,?)", row)
    return path


def test_logged_breaches_count_against_finished_runs(log, tmp_path):
    before = log.read_bytes()
    audit = gl.audit(rules=write_rules(tmp_path, HANDOFF, STATUS), cast_db=log)
    assert [(r.violations, r.opportunities) for r in audit.results] == [(1, 4), (0, 4)]
    assert "prose_dispatch (1)" in audit.notes[0]
    (step,) = audit.context(audit.evidence()[0])
    assert "No block." in str(step)
    assert SECRET not in str(step)
    assert (log.read_bytes(), len([*tmp_path.glob("cast.db*")])) == (before, 1)


def test_a_breach_that_fits_two_rules_is_held_against_neither(log, tmp_path):
    rules = write_rules(tmp_path, HANDOFF, "Put the Handoff block before anything else.")
    audit = gl.audit(rules=rules, cast_db=log)
    assert audit.violations == 0
    assert "handoff_schema_violation (1)" in audit.notes[0]


def test_the_flag_takes_a_path_or_none_and_is_off_by_default(log, tmp_path, monkeypatch):
    rank = ["rank", "--json", "--rules", str(write_rules(tmp_path, HANDOFF))]
    named = grudgelab(*rank, "--cast-db", log)
    assert HANDOFF in json.dumps(json.loads(named.stdout))
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".claude").mkdir(exist_ok=True)
    log.rename(tmp_path / ".claude" / "cast.db")
    codes = [grudgelab(*rank, *more).returncode for more in (["--cast-db"], [])]
    assert (named.returncode, codes) == (0, [0, 2])


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 20])
def test_a_log_that_cannot_be_read_is_an_error(content, tmp_path):
    if content is not None:
        (tmp_path / "cast.db").write_bytes(content)
    with pytest.raises(InputError, match=r"cast\.db"):
        gl.audit(rules=write_rules(tmp_path, HANDOFF), cast_db=tmp_path / "cast.db")


def test_the_command_for_all_receipts_lists_those_of_the_log(log, tmp_path):
    audit = gl.audit(rules=write_rules(tmp_path, HANDOFF), cast_db=log)
    command = shlex.split(evidence_command(audit.request, audit.results[0].rule_id))
    assert json.loads(grudgelab(*command[1:], "--json").stdout)["total"] == 1
