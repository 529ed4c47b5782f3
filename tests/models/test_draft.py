"""The drafts come from a scripted server."""

import json

import pytest
from models.asking import CHECKED, TOKEN, TONE, VAGUE, local, proposal
from models.scripted import Http
from sessions import Session, write

import grudgelab as gl
from grudgelab.predicates.parser import parse


@pytest.fixture
def audit(audit_of):
    return audit_of([VAGUE, TONE, CHECKED], Session().run("old-deploy --transcript-only"))


def test_a_draft_comes_with_its_backtest_and_counts_only_once_pinned(serve, audit, tmp_path):
    drafts = gl.draft(audit, local(serve(proposal())))
    [draft] = drafts.results
    assert (draft.rule.text, draft.predicate) == (VAGUE, 'never run "old-deploy"')
    assert [receipt.excerpt for receipt in draft.backtest.receipts] == [
        "old-deploy --transcript-only"
    ]
    assert list(drafts.rules.violations) == [1]
    assert "old-deploy --transcript-only" in draft._repr_html_()
    assert audit.again().violations == 0
    assert not (tmp_path / "grudgelab.toml").exists()

    assert draft.pin() == tmp_path / "grudgelab.toml"
    pinned = audit.again().results[0]
    assert (pinned.violations, pinned.correction, pinned.drafted_by) == (
        1,
        "pinned",
        "compatible:m",
    )
    assert gl.draft(audit.again(), local(serve(proposal()))).results == ()


def test_the_model_sees_the_rule_in_its_place_and_no_transcript(serve, tmp_path):
    text = f"# Deploys\n\n- {VAGUE}\n\nLog in with {TOKEN}.\n"
    transcript = Session().run("ls transcript-only").save(tmp_path)
    server = serve(proposal())
    gl.draft(
        gl.audit(transcript, write(tmp_path / "AGENTS.md", text)), local(server), rule="release"
    )
    [request] = server.requests
    assert (request.data["rule"], request.data["heading"]) == (VAGUE, "Deploys")
    assert "Log in with [redacted]" in request.data["around"]
    assert "transcript-only" not in request.text


def test_every_example_that_the_model_is_given_parses(serve, audit):
    server = serve(proposal())
    gl.draft(audit, local(server))
    examples = server.requests[0].body["messages"][0]["content"].split("Examples:\n")[1]
    checks = {line.split(" => ")[1] for line in examples.splitlines()} - {"(empty)"}
    assert len(checks) >= 10
    assert {str(parse(check)) for check in checks} == checks


def test_a_draft_that_does_not_parse_is_sent_back_with_the_error(serve, audit):
    server = serve(proposal("never launch it"), proposal())
    [draft] = gl.draft(audit, local(server)).results
    assert draft.status == "drafted"
    assert "does not parse" in server.requests[1].body["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("answer", "budget", "status", "calls"),
    [
        (proposal("never launch it"), 20, "failed", 3),
        (proposal("never launch it"), 2, "failed", 2),
        (proposal('never say regex "("'), 20, "failed", 3),
        (proposal(f'never run "login {TOKEN}"'), 20, "failed", 3),
        (Http(401, "bad key"), 20, "failed", 1),
        (proposal(""), 20, "declined", 1),
        (proposal(), 0, "skipped", 0),
    ],
)
def test_anything_else_cannot_be_pinned(serve, audit, answer, budget, status, calls):
    server = serve(answer)
    drafts = gl.draft(audit, local(server, budget=budget))
    [draft] = drafts.results
    assert (draft.status, draft.predicate, len(server.requests)) == (status, None, calls)
    assert json.loads(drafts.to_json())["rules"][0]["violations"] is None
    with pytest.raises(gl.InputError, match="no draft"):
        draft.pin()


def test_a_draft_that_never_came_up_is_called_untested(serve, audit):
    assert "untested" in gl.draft(audit, local(serve(proposal('never run "zz"'))))._repr_html_()


def test_a_judgment_rule_is_drafted_only_by_name(serve, audit):
    drafts = gl.draft(audit, local(serve(proposal('never say "genius"'))), rule="humble")
    assert list(drafts.rules.text) == [TONE]
    assert "Left out 1 rule of judgment" in repr(gl.draft(audit, local(serve(proposal()))))


def test_input_that_was_skipped_is_noted_and_a_named_file_must_be_read(serve, audit, tmp_path):
    junk, server = write(tmp_path / "sessions" / "junk.jsonl", "not JSON\n"), serve(proposal())
    named = gl.audit([junk, tmp_path / "sessions"], tmp_path / "CLAUDE.md")
    with pytest.raises(gl.InputError, match=r"junk\.jsonl"):
        gl.draft(named, local(server))
    assert server.requests == []
    assert "junk.jsonl" in repr(gl.draft(audit.again(), local(server)))
