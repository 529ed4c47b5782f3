"""One workbench: each tab opens at what was chosen in the others."""

import threading

import pytest
from browser import send
from policies.worlds import shell
from reproducing.stories import audited, provoked
from sessions import Session, write_rules

import grudgelab as gl
from grudgelab.headless.starter import prepare_starter

TABS = "receipts", "transcripts", "trends", "scars", "ablation", "hook"


@pytest.fixture
def bench(history, tmp_path):
    return gl.lab(history.transcripts, history.rules, scars=tmp_path / "scars")


def pick(lab, words):
    lab.view.show(next(rule for rule in lab.audit.results if words in rule.text))


def run_ablation(lab, trials="4"):
    send(lab.benches["ablation"].form, action="run", value={"trials": trials})


def offered_scar(lab):
    send(lab.view.evidence.transcript, action="scar", value="")
    return lab.view.evidence.scar_maker


def test_every_tab_opens_at_the_chosen_rule(bench, history):
    pick(bench, "stash")
    (receipt,) = bench.selection.itertuples()
    bench.go("transcripts")
    steps = bench.selection
    assert steps.iloc[bench.view.session.page.index].event_id == receipt.event_id
    bench.go("trends")
    assert set(bench.selection.rule_id) == {receipt.rule_id}
    bench.go("scars")
    assert bench.selection.empty
    bench.go("ablation")
    assert bench.benches["ablation"].rules.value == receipt.rule_id
    bench.go("hook")
    assert bench.selection.to_json() == gl.convert(bench.audit, "stash").to_json()
    assert not (history.rules.parent / "scars").exists()


def test_a_rule_chosen_in_another_tab_comes_back(bench):
    bench.go("hook")
    stash = next(rule for rule in bench.audit.results if "stash" in rule.text)
    bench.benches["hook"].rules.value = stash.rule_id
    assert bench.selection.rule.text == stash.text
    bench.go("receipts")
    assert set(bench.selection.rule_id) == {stash.rule_id}


def test_passing_through_a_tab_that_lacks_the_rule_keeps_it(bench):
    pick(bench, "terraform")
    for tab in TABS[1:]:
        bench.go(tab)
        bench.benches[tab].work.wait()
    assert "terraform" in bench.selection.rule.text


def test_a_filter_reaches_every_tab(bench):
    bench.go("transcripts")
    bench.go("receipts")
    bench.view.controls.project.value = "api"
    assert bench.audit.violations == 1
    bench.go("transcripts")
    assert list(bench.view.sessions.session_id) == ["second"]
    bench.go("trends")
    assert bench.selection.violations.sum() == 1
    bench.go("hook")
    assert len(bench.selection.backtest.receipts) == 1


@pytest.mark.parametrize("tab", TABS)
def test_with_no_history_each_tab_opens_and_none_claims_a_result(tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = gl.lab()
    lab.go(tab)
    assert lab.selection is None or lab.selection.empty
    assert "grudgelab failed" not in lab.benches[tab].work.status.html


def test_an_audit_that_was_kept_out_of_the_ledger_stays_out(home):
    Session().run("git push -f").save(home / ".claude/projects/repo")
    write_rules(home / ".claude", "Never run `git push --force`.")
    lab = gl.lab(ledger=False)
    lab.go("trends")
    assert lab.selection.violations.sum() == 1
    assert gl.load_ledger().receipts.empty


@pytest.mark.parametrize(
    ("model", "trials", "said"), [("", "", "Name a model"), ("compatible:m", "few", "whole number")]
)
def test_the_ablation_says_what_is_missing(bench, model, trials, said):
    bench.go("ablation")
    bench.benches["ablation"].model.value = model
    run_ablation(bench, trials)
    assert said in bench.benches["ablation"].work.status.html
    assert bench.view is None


def test_a_cancelled_ablation_stops_asking(bench, serve):
    waiting, go_on, asked = threading.Event(), threading.Event(), []

    def held_up(request):
        asked.append(request)
        waiting.set()
        go_on.wait(30)
        return shell("git push")

    bench.go("ablation")
    form = bench.benches["ablation"]
    form.model.value = f"compatible:m,url={serve(held_up).url}"
    run_ablation(bench, "100")
    assert waiting.wait(30)
    send(form.work.button, action="cancel", value="")
    go_on.set()
    form.work.worker.join()
    assert "Cancelled" in form.work.status.html
    assert bench.view is None
    assert len(asked) < 50


def test_the_demo_needs_no_model():
    lab = gl.demo_lab()
    lab.go("scars")
    assert list(lab.selection.standing) == ["admitted"]
    lab.go("receipts")
    pick(lab, "--force")
    lab.go("ablation")
    run_ablation(lab, "40")
    assert list(lab.view.ablation.effects.verdict) == ["helps"]
    assert "scripted" in lab.view.summary.html


def test_bad_arguments_are_refused(bench):
    with pytest.raises(gl.InputError, match="not one of receipts"):
        bench.go("settings")
    with pytest.raises(gl.InputError, match="its own rules"):
        gl.lab(bench.audit, since="2d")


def test_clicks_lead_from_a_receipt_to_a_hook_with_the_model_typed_once(tab, serve, tmp_path):
    expect = pytest.importorskip("playwright.sync_api").expect
    audited(tmp_path)
    paths = str(tmp_path / "story.jsonl"), str(tmp_path / "CLAUDE.md")
    tab.create(f"import grudgelab as gl\ngl.lab(*{paths!r}, scars={str(tmp_path / 'scars')!r})")
    tab.run_all()
    page = tab.page.locator(".gl-lab")
    page.get_by_role("button", name="Whole session").click()
    expect(page.locator(".gl-session .gl-here")).to_contain_text("git push --force")

    page.locator(".gl-session").get_by_role("button", name="Make a Scar").click()
    form = page.locator(".gl-session .gl-scar-maker")
    form.get_by_label("Model").fill(f"compatible:m,url={serve(provoked).url},temperature=0")
    form.get_by_role("button", name="Start").click()
    form.get_by_role("button", name="See it among the Scars").click()
    expect(page.locator(".gl-scars .gl-shrink")).to_contain_text("From 6 entries")

    page.get_by_role("navigation").get_by_role("button", name="Ablation").click()
    expect(page.get_by_label("Tasks").locator("option:checked")).to_contain_text("The Scar")
    page.get_by_role("button", name="Run the ablation").click()
    expect(page.locator(".gl-ablation")).to_contain_text("git push --force")

    page.get_by_role("navigation").get_by_role("button", name="Ablation").press("ArrowRight")
    expect(page.locator(".gl-hook")).to_contain_text("would have stopped the agent")
    assert "image/png" in tab.save().cells[0].outputs[0].data


def test_other_sources_take_away_the_scar_form_and_the_word_synthetic(history):
    lab = gl.demo_lab()
    explorer, maker = lab.view, offered_scar(lab)
    explorer.controls.by.value = "week"
    assert maker.layout.display is None
    explorer.controls.since.value = "2020-01-01"
    explorer.work.wait()
    assert (maker.layout.display, "synthetic" in lab.tabs.html) == (None, True)

    explorer.controls.transcripts.text.value = str(history.transcripts)
    explorer.controls.rules.text.value = str(history.rules)
    explorer.controls.run.click()
    assert lab.audit.violations == 10
    assert (maker.layout.display, "synthetic" in lab.tabs.html) == ("none", False)
    assert "scripted" in lab.tabs.html


def test_tasks_go_back_to_temptations_when_the_rule_changes():
    lab = gl.demo_lab()
    lab.go("scars")
    lab.go("ablation")
    form = lab.benches["ablation"]
    form.tasks.index = 1
    form.rules.index = 2
    assert form.tasks.label == "Temptations, made from its check"


def test_the_menu_of_a_steps_rule_does_not_go_blank(bench):
    bench.go("transcripts")
    session = bench.view.session
    session.work.wait()
    send(session.steps, action="scar", value="1")
    session.scar_maker.rule.index = 1
    session.scar_maker.rule.index = 0
    assert session.scar_maker.rule.label == "None: I will write a predicate"


def test_the_demos_first_rule_is_measured_with_no_model():
    lab = gl.demo_lab()
    lab.go("ablation")
    run_ablation(lab, "")
    assert "`rg`" in lab.view.row.text
    assert list(lab.view.ablation.effects.verdict) == ["helps"]
    assert "Scripted policy, not a model" in lab.view.summary.html


def test_the_demo_measures_a_rule_or_says_that_it_needs_a_model():
    lab = gl.demo_lab()
    assert "needs a model" in offered_scar(lab).state.html
    lab.go("scars")
    lab.go("ablation")
    form, measured = lab.benches["ablation"], []
    for index in range(len(form.rules.options)):
        form.rules.index = index
        run_ablation(lab)
        form.work.wait()
        if "Name a model" not in form.work.status.html:
            assert "Nothing was measured" not in lab.view.summary.html
            measured.append(lab.view.row.text)
    assert len(measured) == 5
    assert all(words in form.form.html for words in ("rg", "uv", "--force", "console.log", "tests"))
    form.rules.index, form.tasks.index = 0, 1
    run_ablation(lab)
    assert "Name a model" in form.work.status.html


def test_a_steps_line_and_its_number_are_labelled(bench):
    receipt = bench.view.evidence.page.current
    assert f">line {receipt.line}<" in bench.view.evidence.transcript.html
    bench.go("transcripts")
    session = bench.view.session
    session.work.wait()
    assert f">step {session.page.index + 1}<small>line {receipt.line}<" in session.steps.html


def test_the_starter_ends_at_the_lab_and_a_link_to_a_tab_shows_that_tab(tab):
    expect = pytest.importorskip("playwright.sync_api").expect
    page = tab.page
    page.set_viewport_size({"width": 1240, "height": 700})
    tab.open(prepare_starter(tab.lab.folder, None, demo=True).notebook.name)
    tab.run_all()
    expect(page.locator(".gl-chart svg")).to_be_in_viewport()
    expect(page.locator(".gl-lab-tabs")).to_be_in_viewport()
    page.get_by_role("button", name="Make a Scar").click()
    expect(page.get_by_role("button", name="Start", exact=True)).to_be_in_viewport()
    page.get_by_role("button", name="See a scripted Scar instead").click()
    expect(page.locator(".gl-scars")).to_be_visible()
    expect(page.locator(".gl-lab-tabs")).to_be_in_viewport()
