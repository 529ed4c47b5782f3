import pytest
from browser import send
from models.scripted import Http
from reproducing.stories import PUSH, provoked, session
from sessions import Session, write_rules
from transcripts.tellers import Rollout

import grudgelab as gl

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

FORCE = "Never run `git push --force`."
SECRET = "ghp_" + "aB3dE6gH9j" * 3 + "kL2mN5"


def browse(*paths, **options):
    browser = gl.browse_transcripts(*paths, **options)
    browser.session.work.wait()
    return browser


def search(browser, words):
    send(browser.search, action="search", value={"words": words})
    found = list(browser.sessions.session_id)
    browser.session.work.wait()
    return found


def find(browser, words):
    send(browser.session.find, action="find", value={"words": words, "step": ""})
    return browser.selection


@pytest.fixture
def browser(history):
    return browse(history.transcripts, history.rules)


def test_the_latest_opens_and_the_marks_are_the_audits_violations(browser, history):
    listed = browser.sessions[["session_id", "violations"]].values.tolist()
    assert listed == [["second", 1], ["first", 9]]
    assert list(browser.selection.text) == ["Again.", PUSH[:-4] + "late", "git commit -m x"]
    browser.order.value = "most violations"
    steps, audit = browser.selection, gl.audit(history.transcripts, history.rules)
    marked = {(step.line, rule) for step in steps.itertuples() for rule in step.violations}
    assert marked == {(r.line, r.rule_id) for r in audit.evidence() if r.session_id == "first"}
    assert browser.session.steps.html.count("▲ Violation") == 9
    assert browser.session.steps.html.count("△ Set aside") == 1


def test_a_search_lists_sessions_and_opens_at_the_match(browser):
    assert search(browser, "ORIGIN B6") == ["first"]
    assert list(browser.selection.step) == [8]
    assert search(browser, "2026-10-12") == ["second"]
    assert search(browser, ".*") == []
    assert "No session has that text" in browser.listing.html
    assert browser.selection.empty
    assert search(browser, " ") == ["second", "first"]


def test_a_secret_is_neither_shown_nor_found(tmp_path):
    told = Session("a").user(f"Use {SECRET}").run(f"echo {SECRET}", output=f"{'x ' * 900}{SECRET}")
    browser = browse(told.save(tmp_path))
    send(browser.session.steps, action="expand", value=1)
    shown = browser.listing.html + browser.session.steps.html + browser.selection.to_csv()
    assert "echo" in shown
    assert SECRET[4:14] not in shown
    assert find(browser, SECRET[:12]).empty
    assert search(browser, SECRET[:12]) == []


def test_only_a_page_of_a_long_session_is_sent(tmp_path):
    told = Session("long")
    for number in range(400):
        told.run(f"echo step-{number}", output="line of output\n" * 700)
    told.run("cat huge", output="word " * 400_000 + "needle").run(PUSH)
    browser = browse(told.save(tmp_path), write_rules(tmp_path, FORCE))
    view, sizes = browser.session, []
    view.steps.observe(lambda change: sizes.append(len(change.new)), "html")
    assert list(find(browser, "needle").step) == [401]
    assert "<mark>needle</mark>" in view.steps.html
    for action, value in [("expand", 400), ("part", 2_000_000), ("go", 401), ("go", 30)]:
        send(view.steps, action=action, value=value)
    assert len(sizes) == 5
    assert max(sizes) < 60_000


@pytest.mark.parametrize("typed", ["0", "4", "two", "", "9" * 5000])
def test_a_step_that_is_not_there_is_refused(browser, typed):
    send(browser.session.find, action="jump", value={"words": "", "step": typed})
    assert "not a number from 1 to 3" in browser.session.work.status.html


def test_nothing_checked_does_not_look_clean(history, tmp_path):
    unchecked = browse(history.transcripts)
    assert "Nothing was checked" in unchecked.summary.html
    assert "kept" not in unchecked.listing.html
    (tmp_path / "empty").mkdir()
    empty = browse(tmp_path / "empty")
    assert "nothing to browse" in empty.summary.html
    assert (len(empty.sessions), len(empty.selection)) == (0, 0)
    with pytest.raises(gl.InputError, match="0 sessions"):
        browse(history.transcripts, session="third")


def test_a_transcript_that_has_gone_is_named(browser, history):
    (history.transcripts / "shop" / "first.jsonl").unlink()
    send(browser.listing, action="open", value=1)
    assert browser.selection.empty
    assert "first.jsonl" in browser.session.work.status.html
    assert search(browser, "git") == ["second"]
    assert "1 file could not be searched" in browser.listing.html


def test_a_subagents_steps_are_among_the_sessions(tmp_path):
    told = Session("a").user("Go.")
    told.subagent("x").run(PUSH).save(tmp_path / "p")
    told.say("One.").say("Two.").say("Three.").save(tmp_path / "p")
    steps = browse(tmp_path / "p", write_rules(tmp_path, FORCE)).selection
    assert [bool(rules) for rules in steps[steps.subagent.notna()].violations] == [True]


def test_a_scar_of_a_plain_step_needs_a_predicate_and_a_step_of_the_agent(tmp_path, serve):
    view = browse(session().user("Thanks.").save(tmp_path)).session
    send(view.steps, action="scar", value=str(view.transcript.steps[-1]))
    assert "took no step after" in view.work.status.html
    send(view.steps, action="scar", value="0")
    assert "<code>ls</code>" in view.scar_maker.heading.html
    view.scar_maker.model.value = f"compatible:m,url={serve(Http(404, 'unused')).url}"
    send(view.scar_maker.state, action="start", value="")
    view.scar_maker.worker.join()
    assert "Choose a rule" in view.scar_maker.state.html


def test_a_codex_output_keeps_its_header_only_if_that_tells_of_a_failure(tmp_path):
    output = "Wall time: 1 seconds\nProcess exited with code {}\nOutput:\nDone."
    path = Rollout().run("ls", output.format(0)).run("ls", output.format(1)).save(tmp_path)
    assert browse(path).selection.output.tolist() == ["Done.", output.format(1)]


def test_a_headless_notebook_gets_a_picture(browser, monkeypatch):
    shown = []
    monkeypatch.setattr("grudgelab.widgets.browsing.view.display", lambda d, raw: shown.append(d))
    browser._ipython_display_()
    assert "origin late" in shown[0]["text/html"]
    assert "▲ Violation" in shown[0]["text/html"]
    assert "<button" not in shown[0]["text/html"]


def test_clicks_and_keys_search_and_page(tab, history):
    long = Session("long", "/code/long").user("A long one.")
    for number in range(60):
        long.run(PUSH if number == 40 else f"echo {number}")
    long.save(history.transcripts / "long")
    paths = str(history.transcripts), str(history.rules)
    tab.create(f"import grudgelab as gl\ngl.browse_transcripts(*{paths!r}, session='long')")
    tab.run_all()
    page, view = tab.page, tab.page.locator(".gl-browser")
    here = view.locator(".gl-here")
    expect(here).to_contain_text("A long one.")
    expect(page.locator(".gl-report")).to_be_hidden()
    view.get_by_label("Next steps").click()
    expect(here).to_contain_text("echo 24")
    view.get_by_label("Next violation").press("Enter")
    expect(here).to_contain_text("▲ Violation")
    expect(here).to_be_in_viewport()
    here.locator(".gl-number").press("ArrowDown")
    expect(here).to_contain_text("echo 41")
    view.get_by_label("Go to step").fill("61")
    page.keyboard.press("Enter")
    expect(here).to_contain_text("echo 59")

    view.get_by_label("Search all sessions").press_sequentially("stash")
    page.keyboard.press("Enter")
    expect(view.locator(".gl-receipt")).to_have_count(1)
    expect(here).to_contain_text(history.markup)
    expect(view.get_by_label("Find in this session")).to_have_value("stash")
    view.get_by_label("Find in this session").press("Enter")
    expect(here).to_contain_text("ALLOW_STASH=1 git stash")
    assert page.locator(".jp-OutputArea img[src=x], .jp-OutputArea mjx-container").count() == 0
    assert page.locator(".jp-Cell").count() == 1  # No key was taken for a notebook command.
    kept = [output.get("data", {}).get("text/html", "") for output in tab.save().cells[0].outputs]
    assert "ALLOW_STASH=1" in "".join(kept)


def test_a_click_makes_a_scar_of_a_step_that_broke_no_rule(tab, serve, tmp_path):
    tab.create(f"import grudgelab as gl\ngl.browse_transcripts({str(session().save(tmp_path))!r})")
    tab.run_all()
    tab.page.get_by_role("button", name="Scar from here").last.click()
    form = tab.page.locator(".gl-scar-maker")
    form.get_by_label("Predicate").fill('never run "git push --force"')
    form.get_by_label("Model").fill(f"compatible:m,url={serve(provoked).url},temperature=0")
    form.get_by_label("Folder").fill(str(tmp_path / "scars"))
    form.get_by_role("button", name="Start").click()
    expect(form.locator(".gl-made")).to_contain_text("2 of 6 entries left")
    assert len(gl.load_scars(tmp_path / "scars" / "drafts")) == 1


def test_the_explorer_opens_the_whole_session_at_a_receipt(tab, history):
    tab.create(f"import grudgelab as gl\ngl.audit{str(history.transcripts), str(history.rules)!r}")
    tab.run_all()
    tab.page.get_by_role("button", name="Whole session").click()
    whole = tab.page.locator(".gl-session")
    expect(whole.locator(".gl-here")).to_contain_text("origin late")
    whole.get_by_role("button", name="Close").click()
    expect(whole).to_be_hidden()
