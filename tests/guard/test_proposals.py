import io
import shutil
from datetime import timedelta

import pytest
from sessions import START, Session, write

import grudgelab as gl
from grudgelab import guard

RESET = 'never run "git reset --hard"'
WHY = "--why", "It lost a day's work."


@pytest.fixture(autouse=True)
def sessions(shop):
    """The session that began first was active last."""
    resumed = Session("resumed", shop.folder, START - timedelta(days=1)).run("ls")
    resumed.now += timedelta(days=9)
    resumed.run("git reset --hard HEAD~3").save(shop.history)
    Session("older", shop.folder).run("git reset --hard").save(shop.history)
    Session("other", "/elsewhere", START + timedelta(days=30)).run("ls").save(shop.history)


def test_a_proposal_waits_and_once_accepted_is_enforced_and_audited(shop):
    shop.guard("setup", "--yes")
    trial = shop.guard("propose", RESET, *WHY)
    assert [r["session_id"] for r in trial["offences"] + trial["elsewhere"]] == ["resumed", "older"]
    assert shop.guard("propose", "--rule", RESET, *WHY) == trial
    assert len(shop.modes()) == 2
    assert "pending" in shop.run("guard", "rules")

    shop.run("guard", "accept", trial["proposal"]["id"][:5])
    assert shop.modes()[f"It lost a day's work: {RESET}"] == "block"
    assert guard.proposals() == []
    assert len(gl.audit().evidence("day's work")) == 2
    assert shop.guard("doctor")["passed"]


def test_a_rule_in_words_can_come_on_stdin(shop, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("Never run `git reset --hard`.\r\n"))
    shown = shop.run("guard", "propose", "--rule-stdin", *WHY, "--accept")
    assert "It would also hit (1)" in shown
    assert "No agent has the hook yet" in shown
    assert shop.modes() == {"Never run `git reset --hard`.": "block"}


def test_it_must_fire_on_the_offending_session_unless_preventive(shop):
    force = 'never run "git push --force"'
    assert "does not fire on session resumed" in shop.run("guard", "propose", force, *WHY, code=1)
    assert guard.proposals() == []
    assert len(shop.guard("propose", force, *WHY, "--session", "fir")["offences"]) == 2
    shutil.rmtree(shop.history)
    assert "--preventive" in shop.run("guard", "propose", RESET, *WHY, code=2)
    assert "untried" in shop.run("guard", "propose", RESET, *WHY, "--preventive")
    for proposal in guard.proposals():
        shop.guard("scars", "reject", proposal.id)
    assert guard.proposals() == []


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (['never rnu "x"'], 2, "column 7"),
        (["Be nice."], 2, "Neither"),
        ([RESET, "--session", "nope"], 2, "0 sessions"),
        (["never call send_http", "--preventive"], 1, "cannot fire"),
        ([f'never run "curl ghp_{"aB3dE5gH7jK9" * 3}"', "--preventive"], 1, "a secret"),
    ],
)
def test_what_cannot_be_enforced_is_not_saved(shop, words, code, cause):
    shown = shop.run("guard", "propose", *words, *WHY, code=code)
    assert cause in shown
    assert "aB3dE5" not in shown
    assert guard.proposals() == []


def test_a_proposal_from_a_later_release_is_refused(shop):
    write(shop.folder / ".grudgelab/pending/abc.json", '{"version": 2}')
    assert "abc.json: is not a proposal of version 1" in shop.run("guard", "accept", "abc", code=2)
    assert "Waiting: abc" in shop.run("guard", "accept", "../guard", code=2)


def test_in_the_home_folder_a_proposal_joins_the_users_guard(shop, monkeypatch):
    monkeypatch.chdir(shop.home)
    proposal = shop.guard("propose", RESET, *WHY, "--preventive")["proposal"]["id"]
    assert "no project" in shop.run("guard", "accept", proposal, "--scope", "project", code=2)
    assert [rule["scope"] for rule in shop.guard("accept", proposal)["rules"]] == ["user"]
    assert not (shop.home / "grudgelab.toml").exists()
