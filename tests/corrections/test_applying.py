"""What the entries of grudgelab.toml do to an audit."""

import json
import os
import subprocess
from datetime import timedelta

import pytest
from sessions import START, Session, write, write_rules

import grudgelab as gl

SUDO = 'never run "sudo"'


def entry(text, body, file="CLAUDE.md"):
    return f"[[rule]]\nfile = {json.dumps(file)}\ntext = {json.dumps(text)}\n{body}\n"


def pinned(text, predicate=SUDO, **options):
    return entry(text, f"predicate = '{predicate}'", **options)


def test_a_pin_replaces_a_predicate_and_the_next_audit_shows_each_change(project):
    assert project.result("force").violations == 2
    project.correct(pinned(project.FORCE, 'never run "git push"'))
    result = project.result("force")
    assert (result.violations, result.correction) == (3, "pinned")
    project.toml.unlink()
    result = project.result("force")
    assert (result.violations, result.correction) == (2, None)


def test_a_pin_gives_an_unchecked_rule_a_predicate(project):
    assert project.result("Bump").predicate is None
    project.correct(pinned(project.VAGUE))
    assert [r.excerpt for r in project.audit().evidence("Bump")] == ["sudo ls"]


def test_a_line_that_was_taken_for_a_description_can_be_pinned(project):
    project.write_rules(project.FORCE, "The server runs as an ordinary user.")
    assert len(project.audit().results) == 1
    gl.read_rules(project.rules, descriptions=True).pin("ordinary", SUDO)
    assert project.result("ordinary").violations == 1


def test_a_disabled_rule_is_listed_as_not_checked_and_never_as_passed(project):
    project.correct(entry(project.STASH, 'disabled = true\nnote = "Only for releases."'))
    result = project.result("stash")
    assert (result.verdict, result.reason) == ("not checked", "Disabled: Only for releases.")
    assert project.audit().score.graded_rules == 1


def test_disabling_every_check_fails_the_gate(project):
    project.correct("".join(entry(r, "disabled = true") for r in (project.FORCE, project.STASH)))
    assert project.audit().gate(max_violations=0).exit_code == 2


def test_a_check_needs_no_prose_and_costs_no_tokens(project):
    project.correct(f"[[check]]\nname = 'No root'\npredicate = '{SUDO}'")
    result = project.result("No root")
    assert (result.violations, result.correction, result.tokens) == (1, "added", 0)
    assert (result.file, result.line) == (str(project.toml), 2)


def test_a_projects_check_binds_its_sessions_and_the_users_own_binds_all(project, home, tmp_path):
    project.rules.unlink()
    (tmp_path / "other").mkdir()
    Session("other", tmp_path / "other").run("sudo ls").save(project.history)
    project.correct(f"[[check]]\npredicate = '{SUDO}'")
    assert [r.session_id for r in gl.audit(project.history).evidence()] == ["s"]
    write(home / ".claude/grudgelab.toml", project.toml.read_text())
    project.toml.unlink()
    assert {r.session_id for r in gl.audit(project.history).evidence()} == {"s", "other"}


def test_the_nearest_file_wins_and_none_reaches_into_a_repository(project, tmp_path):
    write(tmp_path / "grudgelab.toml", "not even TOML")
    project.rules = write_rules(project.folder / "web", project.FORCE, project.STASH)
    both = (pinned(rule, file="web/CLAUDE.md") for rule in (project.FORCE, project.STASH))
    project.correct("".join(both))
    near = entry(project.STASH, "disabled = true")
    write(project.folder / "web/grudgelab.toml", f"version = 1\n{near}")
    assert [r.correction for r in project.audit().results] == ["pinned", "disabled"]


def test_a_pin_holds_through_a_link_to_its_file(project):
    project.correct(pinned(project.FORCE))
    (project.folder / "AGENTS.md").symlink_to("CLAUDE.md")
    project.rules = project.folder / "AGENTS.md"
    assert project.result("force").predicate == SUDO


def test_the_same_words_in_another_file_are_not_corrected(project):
    project.correct(pinned(project.FORCE))
    project.rules = write_rules(project.folder, project.FORCE, name="AGENTS.md")
    assert project.result("force").correction is None
    assert not project.audit().stale


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# Rules\r\n\r\n* Never run `git push --force`.\r\n",
        "# Other\n\n- Be brief.\n\n1. Never run\n   `git push --force`.\n",
        "- **NEVER** run `git push --force`.\n",
    ],
)
def test_a_pin_survives_a_change_of_form(project, text):
    project.correct(pinned(project.FORCE))
    write(project.rules, text)
    assert project.result("force").predicate == SUDO
    assert not project.audit().stale


@pytest.mark.parametrize(
    "edited",
    [
        "Never run `git push --force` on `main`.",
        "Never run `git push --Force`.",
        "You may run `git push --force`.",
    ],
)
@pytest.mark.parametrize("body", [f"predicate = '{SUDO}'", "disabled = true"])
def test_an_edit_makes_an_entry_stale_and_the_rule_unchecked(project, edited, body):
    project.correct(entry(project.FORCE, body))
    project.write_rules(project.STASH, edited)
    audit, result = project.audit(), project.result("push")
    assert (result.correction, result.verdict, result.predicate) == ("stale", "not checked", None)
    (stale,) = audit.stale
    assert (stale.line, stale.was, stale.now, stale.rule_line) == (2, project.FORCE, edited, 4)
    gate = audit.gate(max_violations=99)
    assert (gate.passed, gate.exit_code, gate.reasons) == (False, 2, (str(stale),))


def test_a_stale_entry_fails_only_a_gate_that_covers_its_rule(project):
    project.correct(pinned("Never run `git push --force` at all."))
    assert project.audit(rule="stash").gate(max_violations=9).passed
    assert project.audit(rule="force").gate(max_violations=9).exit_code == 2


@pytest.mark.parametrize("file", ["CLAUDE.md", "renamed.md"])
def test_an_entry_whose_rule_is_gone_is_stale_and_takes_no_other_rule(project, file):
    project.correct(pinned("Never touch the payments ledger.", file=file))
    audit = project.audit()
    assert [stale.now for stale in audit.stale] == [None]
    assert [result.correction for result in audit.results] == [None] * 3
    assert not audit.gate(max_violations=99).passed


def test_a_rule_that_moved_to_another_file_is_stale_there(project):
    project.correct(pinned(project.FORCE, file="OLD.md"))
    assert project.result("force").correction == "stale"


def test_someone_elses_local_file_is_not_missed(project):
    project.correct(pinned("Never run `vim`.", file="CLAUDE.local.md"))
    assert project.audit().gate(max_violations=99).passed


def test_a_wrong_receipt_is_set_aside_and_is_no_sign_of_keeping_the_rule(project):
    first, second = project.audit().evidence("force")
    project.correct(entry(project.FORCE, f'wrong = ["{first.event_id}"]'))
    audit, result = project.audit(), project.result("force")
    assert (result.violations, result.opportunities, result.marked_wrong) == (1, 2, 1)
    assert audit.evidence("force") == [second]
    assert list(audit.set_aside.standing) == ["marked wrong"]


def test_a_rule_with_nothing_but_wrong_receipts_has_not_passed(project):
    audit = project.audit()
    audit.mark_wrong(audit.evidence("stash")[0])
    assert project.result("stash").verdict == "asleep"
    assert not project.audit(rule="stash").gate(max_violations=0).passed


def test_a_mark_is_for_one_rule_and_follows_an_edit_to_it(project):
    project.write_rules(project.FORCE, "Never run `git push`.")
    audit = project.audit()
    audit.mark_wrong(audit.evidence("force")[0])
    project.write_rules("Do not run `git push --force`.", "Never run `git push`.")
    assert [r.violations for r in project.audit().results] == [3, 1]
    assert not project.audit().stale


def test_marks_that_lost_their_rule_are_noted(project):
    project.correct(entry("Never touch the payments ledger.", 'wrong = ["toolu_1"]'))
    (note,) = project.audit().notes
    assert f"Skipped the marks at {project.toml}:2" in note


def test_a_pinned_rule_does_not_bind_sessions_from_before_it_was_written(project):
    def commit(days):
        when = (START + timedelta(days=days)).isoformat()
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        git = ["git", "-C", project.folder, "-c", "user.name=t", "-c", "user.email=t@example.com"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Rules"]):
            subprocess.run([*git, *words], check=True, env=os.environ | dates)

    project.write_rules(project.FORCE)
    commit(-5)
    project.write_rules(project.FORCE, project.VAGUE)
    commit(5)
    project.correct(pinned(project.VAGUE))
    (result,) = gl.audit(project.history, rule="Bump").results
    assert (result.violations, result.before_violations) == (0, 1)


def test_a_runaway_regex_ends_the_audit_with_its_place(project):
    project.session.say("a" * 200 + "b").save(project.history)
    project.correct(pinned(project.FORCE) + "[[check]]\npredicate = 'never say regex \"(a|aa)+$\"'")
    with pytest.raises(gl.PredicateError, match=r"^\S+grudgelab\.toml:6: regex .* was stopped"):
        project.audit()


@pytest.mark.parametrize(
    ("was", "now", "state"),
    [
        ("Never run `git stash`", "Never run `git stash`.", "pinned"),
        ("Never run `git stash`.", "**Never run `git stash`!**", "pinned"),
        ("Never run `git add .`", "Never run `git add`", "stale"),
        ("Never run git add .", "Never run git add", "stale"),
    ],
)
def test_a_full_stop_is_no_edit_but_a_commands_dot_is(project, was, now, state):
    project.correct(pinned(was))
    project.write_rules(now)
    assert project.result("git").correction == state


def test_an_entry_may_name_its_file_from_the_home_folder(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.folder.parent))
    project.correct(pinned(project.FORCE, file="~/shop/CLAUDE.md"))
    assert project.result("force").correction == "pinned"


def test_a_rule_that_only_moved_is_said_to_have_moved(project):
    project.correct(pinned(project.FORCE, file="AGENTS.md"))
    (stale,) = project.audit().stale
    assert f"in another file or section, and that is now at {project.rules}:" in str(stale)


@pytest.mark.parametrize("named", ["grudgelab.toml", "."])
def test_checks_can_be_used_alone_and_their_file_is_never_read_as_prose(project, named):
    project.rules.unlink()
    project.correct(f"[[check]]\npredicate = '{SUDO}'\nnote = '''\n\n{project.STASH}\n'''")
    audit = gl.audit(project.history, project.folder / named)
    assert [(r.predicate, r.violations) for r in audit.results] == [(SUDO, 1)]
