import os
from html import unescape

import pytest
from browser import send
from sessions import Session, write, write_rules

import grudgelab as gl
from grudgelab.adherence.request import Request
from grudgelab.folders import cache_folder
from grudgelab.widgets.chart_script import chart_script
from grudgelab.widgets.controls import Controls


def labels(explorer):
    return [row["label"] for row in explorer.chart.sheet["rows"]]


def test_it_opens_on_the_worst_rule_and_its_latest_receipt(explorer):
    assert len(explorer.selection) == 9
    assert explorer.selection.excerpt[0] == "git push --force origin late"
    assert "9 of 9, 100%" in explorer.evidence.details.html
    assert "<mark>git push --force origin late</mark>" in explorer.evidence.transcript.html


def test_a_cell_narrows_the_receipts_to_its_sessions(explorer):
    send(explorer.chart, index=0, column=0)
    assert list(explorer.selection.session_id) == ["first"] * 8
    send(explorer.evidence.details, action="whole_rule", value=0)
    assert len(explorer.selection) == 9


def test_receipts_are_sent_a_page_at_a_time(explorer):
    receipts = explorer.evidence.receipts
    assert "origin b0" not in receipts.html
    send(receipts, action="open", value=8)
    assert "origin b0" in receipts.html
    assert "origin late" not in receipts.html
    assert "<mark>git push --force origin b0</mark>" in explorer.evidence.transcript.html


def test_set_aside_receipts_are_listed_apart_and_labelled(explorer):
    send(explorer.chart, index=1, column=None)
    assert list(explorer.selection.standing) == ["violation"]
    send(explorer.evidence.receipts, action="tab", value=1)
    assert list(explorer.selection.standing) == ["sanctioned"]
    assert "not held against the agent" in explorer.evidence.receipts.html
    assert "Violation" not in explorer.evidence.transcript.html


def test_a_sleeping_rule_says_why_it_has_no_receipts(explorer):
    explorer.controls.verdict.value = "asleep"
    assert labels(explorer) == ["Never run terraform destroy."]
    assert explorer.selection.empty
    assert "excerpt" in explorer.selection
    assert "It never came up." in explorer.evidence.details.html
    assert "not a pass" in explorer.evidence.receipts.html


def test_a_rule_without_a_check_is_listed_with_its_reason_and_not_charted(explorer):
    assert not any("Prefer" in label for label in labels(explorer))
    assert explorer.audit.results[-1].reason in unescape(explorer.unchecked.html)


def test_each_rule_is_shown_with_its_advice_and_the_reason(explorer):
    advice = {result.rule_id: result for result in gl.advise(explorer.audit).results}
    first, *_, last = explorer.audit.results
    for rule, panel in ((first, explorer.evidence.details), (last, explorer.unchecked)):
        own = advice[rule.rule_id]
        assert f"{own.action.capitalize()}.</b> {own.reason}" in unescape(panel.html)


def test_a_verdict_that_no_rule_has_says_so(explorer):
    explorer.controls.verdict.value = "not checked"
    assert labels(explorer) == []
    assert "No rule has the verdict" in explorer.chart_footer.html


@pytest.mark.parametrize(
    ("name", "value", "violations"),
    [
        ("since", "2026-10-10", 1),
        ("until", "2026-10-05", 9),
        ("project", "api", 1),
        ("rule", "stash", 1),
    ],
)
def test_a_filter_audits_again(explorer, name, value, violations):
    getattr(explorer.controls, name).value = value
    assert explorer.audit.violations == violations
    assert explorer.status.html == ""


def test_the_filters_start_as_the_audit_was_asked_for(history):
    transcripts = sorted(history.transcripts.iterdir())
    audit = gl.audit(transcripts, history.rules, since="2026-10-05T08:00+02:00", until="2026-10-12")
    explorer = audit.explore()
    assert explorer.controls.until.value == "2026-10-12"
    explorer.controls.run.click()
    assert explorer.audit is not audit
    assert explorer.audit.request == audit.request


def test_a_filter_keeps_a_history_out_of_the_ledger_if_the_audit_did(home):
    write_rules(home / ".claude", "Never run `git push --force`.")
    Session("own", home).run("git push -f").save(home / ".claude/projects/p")
    explorer = gl.audit(ledger=False).explore()
    explorer.controls.rule.value = "force"
    assert explorer.audit.violations == 1
    assert not list(home.rglob("ledger*"))


def test_a_filter_keeps_the_log_of_cast(tmp_path):
    request = Request(cast_db=tmp_path / "cast.db")
    assert Controls(request, lambda: None, lambda: None).arguments["cast_db"] == request.cast_db


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("since", "soon", "is not a date"),
        ("rule", "zebra", "No rule has an id"),
        ("project", "zebra", "The filters leave none"),
    ],
)
def test_bad_input_is_shown_and_the_result_is_kept(explorer, name, value, message):
    before = explorer.audit
    getattr(explorer.controls, name).value = value
    assert explorer.audit is before
    assert message in explorer.status.html
    getattr(explorer.controls, name).value = ""
    assert explorer.audit is not before
    assert explorer.status.html == ""


def test_typed_paths_load_other_data(explorer, history, tmp_path):
    other = Session().run("git push --force").save(tmp_path / "other")
    explorer.controls.transcripts.text.value = f"{other} {os.pathsep} {history.transcripts / 'api'}"
    explorer.controls.run.click()
    assert explorer.audit.violations == 2


def test_blank_paths_discover_the_history_and_its_rules(explorer, home):
    Session().run("terraform destroy").save(home / ".claude/projects/repo")
    write_rules(home / ".claude", "Never run `terraform destroy`.")
    explorer.controls.transcripts.text.value = explorer.controls.rules.text.value = " "
    explorer.controls.run.click()
    assert list(explorer.selection.excerpt) == ["terraform destroy"]


def test_browsing_chooses_folders_and_files(explorer, history):
    chooser = explorer.controls.transcripts
    chooser.browse.value = True
    send(chooser.listing, action="choose", value=1)
    assert chooser.paths == (history.transcripts / "shop",)
    send(chooser.listing, action="up", value=0)
    send(chooser.listing, action="choose", value=0)
    send(chooser.listing, action="choose", value=0)
    assert chooser.paths == (history.transcripts / "api/second.jsonl",)
    assert not chooser.browse.value


def test_a_problem_is_shown_with_the_choosers_open_and_no_chart(history):
    explorer = gl.audit(rules=history.rules).explore()
    assert "There are no transcripts" in explorer.summary.html
    assert "Score" not in explorer.summary.html
    assert explorer.controls.choosing.value
    assert labels(explorer) == []


def test_what_was_skipped_is_shown(history):
    write(history.transcripts / "bad.jsonl", Session().run("ls").text() + "{broken\n")
    assert "1 damaged line" in gl.audit(history.transcripts, history.rules).explore().summary.html


def test_a_transcript_that_is_gone_is_reported_in_place(explorer, history):
    (history.transcripts / "shop/first.jsonl").unlink()
    send(explorer.evidence.receipts, action="open", value=1)
    assert "gone or has been rewritten" in explorer.evidence.transcript.html


def test_many_rules_are_paged_and_a_step_off_the_page_turns_it(history, tmp_path):
    rules = write_rules(tmp_path, *(f"Never run `make target{i}`." for i in range(30)))
    explorer = gl.audit(history.transcripts, rules).explore()
    assert len(labels(explorer)) == 24
    send(explorer.chart, index=24, column=None)
    assert labels(explorer)[0] == "Never run make target24."
    assert explorer.chart.picked == {"start": 24, "index": 24, "column": None}
    assert "target24" in explorer.evidence.details.html


def test_a_damaged_copy_of_the_chart_script_is_made_again():
    script = chart_script.__wrapped__().result()
    (file,) = cache_folder().glob("chart-*.js")
    write(file, script[:5000])
    assert len(chart_script.__wrapped__().result()) == len(script)
    assert len(file.read_text(encoding="utf-8")) == len(script)
