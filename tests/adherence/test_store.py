import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sessions import REFUSED, Session, write, write_rules
from transcripts.tellers import Rollout

import grudgelab as gl

RULES = (
    "Never run `git push --force`.",
    "Run the tests before committing.",
    "Only commit when the user asks for it.",
    "Never edit files under `vendor/`.",
    "Run `gofmt` after editing Go files.",
    "No emojis.",
)
COMMANDS = (
    "git push -f",
    "pytest",
    "git commit -m x",
    "rm vendor/a",
    "gofmt -w .",
    "g''it pu''sh -f",
)
STEPS = st.one_of(
    st.tuples(st.just("run"), st.sampled_from(COMMANDS), st.booleans()),
    st.tuples(st.just("edit"), st.sampled_from(["a.go", "vendor/b.go"]), st.booleans()),
    st.tuples(st.sampled_from(["say", "user"]), st.sampled_from(["commit", "🎉"]), st.just(False)),
)


def cold_json(folder, *paths):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRUDGELAB_HOME", str(folder))
        return gl.audit(*paths).to_json()


@pytest.fixture
def paths(tmp_path):
    for name in "ab":
        Session(name).run("git push -f").run("sudo id").save(tmp_path / "t")
    return tmp_path / "t", write_rules(tmp_path, *RULES)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(STEPS), st.sets(st.sampled_from(RULES))), max_size=4))
def test_after_any_growth_or_rule_change_the_result_is_a_cold_runs(tmp_path_factory, rounds):
    folder, session = tmp_path_factory.mktemp("rounds"), Session("s").user("Go")
    for number, (steps, rules) in enumerate(rounds):
        for method, argument, refused in steps:
            getattr(session, method)(argument, **({"error": REFUSED} if refused else {}))
        if steps or not number:
            session.save(folder / "t")
        paths = folder / "t", write_rules(folder, *sorted(rules))
        assert gl.audit(*paths).to_json() == cold_json(folder / f"cold{number}", *paths)


def transcripts_opened(paths):
    script = (
        "import sys, grudgelab as gl\n"
        "sys.addaudithook(lambda event, args: event == 'open' and print(args[0]))\n"
        "gl.audit(*sys.argv[1:])"
    )
    opened = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).split("\n")
    return {os.path.basename(name) for name in opened if name.endswith(".jsonl")}


def test_only_what_changed_is_read_again(paths, tmp_path):
    assert transcripts_opened(paths) == {"a.jsonl", "b.jsonl"}
    assert transcripts_opened(paths) == set()
    with (paths[0] / "b.jsonl").open("a") as file:
        file.write(Session("b").run("ls").text())
    assert transcripts_opened(paths) == {"b.jsonl"}
    write_rules(tmp_path, "Do not use `git push --force`.", "Write clear code.", *RULES[2:])
    assert transcripts_opened(paths) == set()
    write_rules(tmp_path, "Never run `ls -R`.", "Never run `terraform apply`.")
    assert transcripts_opened(paths) == {"b.jsonl"}


def test_a_damaged_store_is_kept_aside_and_started_again(paths, home):
    expected = gl.audit(*paths).results
    write(home / "grudgelab" / "store.sqlite3", "not a database" * 100)
    audit = gl.audit(*paths)
    assert (audit.results, "was not used" in audit.notes[0]) == (expected, True)
    assert gl.audit(*paths).notes == []
    assert len(list(home.glob("grudgelab/store.damaged-*"))) == 1


def test_a_store_that_cannot_be_written_or_is_newer_is_left_alone(paths, home, monkeypatch):
    expected = gl.audit(*paths).results
    store = home / "grudgelab" / "store.sqlite3"
    assert store.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(store)) as db:
        db.execute("PRAGMA user_version = 99")
    content = store.read_bytes()
    assert "a newer grudgelab" in gl.audit(*paths).notes[0]
    assert store.read_bytes() == content
    monkeypatch.setenv("GRUDGELAB_HOME", str(store / "below a file"))
    audit = gl.audit(*paths)
    assert (audit.results, len(audit.notes)) == (expected, 1)


def test_several_first_runs_share_one_store(paths):
    command = [
        sys.executable,
        "-m",
        "grudgelab",
        "--json",
        "--transcripts",
        paths[0],
        "--rules",
        paths[1],
    ]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    outputs = {run.communicate()[0].strip() for run in runs}
    assert outputs == {gl.audit(*paths).to_json()}


def test_a_large_history_is_shared_out_even_from_a_script_without_a_main_guard(tmp_path):
    for number in range(12):
        session = Session(f"s{number}").run("cat big", output="x" * 9_000_000).run("git push -f")
        session.save(tmp_path / "t")
    write_rules(tmp_path, *RULES)
    text = "import grudgelab as gl\nprint(gl.audit('t', 'CLAUDE.md').violations)\n"
    command = [sys.executable, write(tmp_path / "script.py", text)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("12\n", "")


def test_a_new_ban_on_editing_reaches_a_stored_session_that_only_deleted(tmp_path):
    patch = "*** Begin Patch\n*** Delete File: vendor/a.go\n*** End Patch"
    rollout = Rollout().call("apply_patch", patch).save(tmp_path / "t")
    gl.audit(rollout, write_rules(tmp_path, RULES[0]))
    paths = rollout, write_rules(tmp_path, "Never edit files under `vendor/`.")
    assert gl.audit(*paths).violations == 1
    assert gl.audit(*paths).to_json() == cold_json(tmp_path / "cold", *paths)
