import re

import pytest
from browser import send

import grudgelab as gl


def test_the_preview_is_the_conversion_and_goes_with_its_rule(explorer, history):
    send(explorer.evidence.details, action="hook", value=0)
    preview = explorer.evidence.hook
    assert preview.conversion.to_json() == gl.convert(explorer.audit).to_json()
    assert "stopped the agent 9 times" in preview.html
    send(explorer.evidence.details, action="edit", value=0)
    assert (preview.html, preview.conversion) == ("", None)
    page = gl.convert(explorer.audit, "stash")._repr_html_()
    assert "&lt;img" in page
    assert "<img" not in page


def test_a_click_shows_the_hook_and_writes_nothing(tab, history):
    expect = pytest.importorskip("playwright.sync_api").expect
    paths = str(history.transcripts), str(history.rules)
    before = set(history.rules.parent.rglob("*"))
    tab.create(f"import grudgelab as gl\ngl.audit{paths!r}")
    tab.run_all()
    tab.page.get_by_role("button", name="Preview as a hook").click()
    preview = tab.page.locator(".gl-hook")
    expect(preview).to_contain_text("the hook would have stopped the agent 9 times")
    preview.get_by_text("The settings, to merge into").click()
    expect(preview.get_by_text("PreToolUse")).to_be_visible()
    preview.get_by_role("button", name="Close").click()
    expect(preview).to_have_count(0)
    assert set(history.rules.parent.rglob("*")) == before


def test_it_says_in_which_project_to_run_the_command(explorer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert re.search(f"Run this in [^<]*{tmp_path.name}", gl.convert(explorer.audit)._repr_html_())
    assert "Run this in" not in gl.convert(explorer.audit, scope="user")._repr_html_()


def test_the_home_folder_is_not_given_as_the_project(explorer, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "Run this in a project." in gl.convert(explorer.audit)._repr_html_()
