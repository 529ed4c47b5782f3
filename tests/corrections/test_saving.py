import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sessions import Session, write, write_rules

import grudgelab as gl

SUDO = 'never run "sudo"'


def saved(project):
    return tomllib.loads(project.toml.read_text("utf-8"))


def test_a_pin_starts_a_versioned_file_at_the_top_of_the_repository(project):
    project.rules = write_rules(project.folder / ".claude/rules", project.STASH, name="git.md")
    assert project.audit().pin("stash", note="Reviewed.") == project.toml
    rule = {"file": ".claude/rules/git.md", "text": project.STASH, "note": "Reviewed."}
    assert saved(project) == {"version": 1, "rule": [rule | {"predicate": 'never run "git stash"'}]}


def test_the_users_own_rules_are_corrected_beside_them(project, home):
    write_rules(home / ".claude", "Never run `sudo`.")
    assert gl.audit(project.history).disable("sudo") == home / ".claude/grudgelab.toml"


def test_each_change_leaves_the_rest_of_the_file_as_it_was(project):
    text = (
        f"# Ours.\r\nversion=1\r\n\r\n[[check]]  # why\r\npredicate='{SUDO}'\r\n\r\n# The end\r\n"
    )
    write(project.toml, text)
    audit = project.audit()
    audit.pin("Bump", SUDO)
    audit.disable("Bump")
    assert project.toml.read_bytes().startswith(text.encode())
    audit.reset("Bump")
    audit.mark_wrong(audit.receipts.iloc[0], note="A mirror.")
    assert "UTC: A mirror." in project.toml.read_text()
    assert "git push -f" not in project.toml.read_text()
    audit.mark_wrong(audit.receipts.iloc[0], wrong=False)
    assert project.toml.read_bytes() == text.encode()


def test_pinning_a_disabled_rule_brings_back_its_predicate(project):
    audit = project.audit()
    audit.pin("Bump", SUDO)
    audit.disable("Bump", note="Noisy.")
    assert project.result("Bump").predicate is None
    audit.pin("Bump")
    assert project.result("Bump").predicate == SUDO
    assert "Noisy" not in project.toml.read_text()


@pytest.mark.parametrize(
    ("verb", "predicate"),
    [("pin", SUDO), ("disable", None), ("reset", 'never run "git stash drop"')],
)
def test_a_review_settles_a_stale_entry(project, verb, predicate):
    project.audit().pin("stash", SUDO)
    project.write_rules(project.FORCE, "Never run `git stash drop`.")
    getattr(project.audit(), verb)("stash")
    assert project.result("stash").predicate == predicate
    assert project.audit().gate(max_violations=99).passed


def test_resetting_a_rule_that_is_gone_drops_its_entry(project):
    project.audit().pin("Bump", SUDO)
    project.write_rules(project.FORCE)
    project.audit().reset("API_VERSION")
    assert saved(project) == {"version": 1}


def test_an_added_check_is_changed_and_removed_like_a_rule(project):
    project.audit().add_check(SUDO, name="No root")
    project.audit().pin("No root", 'never run "git push"')
    assert project.result("No root").violations == 3
    project.audit().reset("No root")
    assert saved(project) == {"version": 1}


def test_a_pinned_check_with_no_name_keeps_the_name_of_its_predicate(project):
    project.audit().add_check(SUDO)
    project.audit().pin(SUDO, 'never run "git push"')
    assert project.result('"git push"').violations == 3


def test_only_a_models_own_predicate_is_credited_to_it(project):
    project.audit().pin("Bump", SUDO, drafted_by="a-model")
    assert project.result("Bump").drafted_by == "a-model"
    project.audit().pin("Bump", 'never run "su"')
    assert project.result("Bump").drafted_by is None


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        ("pin", ["Bump"], "has no predicate"),
        ("pin", ["Bump", "never frob"], "column 7"),
        ("pin", ["Bump", 'never say "[redacted]"'], "hides a secret"),
        ("pin", ["Never run"], "2 rules match"),
        ("disable", [" "], "No rule is named"),
        ("reset", ["stash"], "neither pinned nor disabled"),
    ],
)
def test_a_refused_change_writes_nothing(project, verb, arguments, message):
    with pytest.raises(gl.GrudgelabError, match=message):
        getattr(project.audit(), verb)(*arguments)
    assert not project.toml.exists()


def test_a_rule_that_was_edited_since_the_audit_is_not_pinned_unseen(project):
    audit = project.audit()
    project.write_rules("Never run `git stash drop`.")
    with pytest.raises(gl.InputError, match="has changed since it was read"):
        audit.pin("stash")


def test_writers_at_the_same_time_lose_nothing(project):
    project.write_rules(*(f"Never run `make job{n}`." for n in range(8)))
    audit = project.audit()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(audit.disable, audit.results))
    assert len(saved(project)["rule"]) == 8


@settings(max_examples=25)
@given(st.text("a'\"\\#[]\n\r\t\x7f é💥", min_size=1).filter(str.strip))
def test_any_note_can_be_saved_and_changed_again(tmp_path_factory, note):
    folder = tmp_path_factory.mktemp("notes")
    Session().run("sudo ls").save(folder)
    audit = gl.audit(folder, write_rules(folder, "Never run `sudo`."))
    audit.mark_wrong(audit.evidence()[0], note=note)
    audit.disable("sudo", note=note)
    path = audit.disable("sudo")
    assert tomllib.loads(path.read_bytes().decode())["rule"][0]["note"] == note


def test_a_check_that_is_added_twice_is_there_once_and_in_use(project):
    project.audit().add_check('never run "sudo"')
    once = project.toml.read_text()
    project.audit().disable("sudo")
    project.audit().add_check('never run "sudo"')
    assert project.toml.read_text() == once


def test_a_new_check_cannot_take_the_name_of_another(project):
    project.audit().add_check('never run "sudo"', name="No root")
    with pytest.raises(gl.InputError, match=r"toml:4: another check is called “No root”"):
        project.audit().add_check('never run "su"', name="No root")
