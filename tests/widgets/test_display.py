from html import unescape

import ipywidgets
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from sessions import Session

import grudgelab as gl
from grudgelab.widgets.display import show_audit

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def shown():
    """The MIME bundles that showing an audit gives, in a shell with no front end."""
    InteractiveShell.instance()

    def bundles(audit):
        with capture_output() as captured:
            show_audit(audit)
        return [output.data for output in captured.outputs]

    yield bundles
    InteractiveShell.clear_instance()


def test_without_a_person_it_is_a_picture_and_a_report_with_no_widget(history, shown):
    audit, widgets = gl.audit(history.transcripts, history.rules), []
    ipywidgets.Widget.on_widget_constructed(widgets.append)
    (bundle,) = shown(audit)
    ipywidgets.Widget.on_widget_constructed(None)
    assert widgets == []
    assert bundle["text/plain"] == audit.headline
    html = bundle["text/html"]
    assert bundle["image/png"] in html
    assert "10 violations of 2 rules in 2 sessions" in html
    assert "the latest 3 of 9 violations" in html
    assert "<mark>git push --force origin late</mark>" in html
    assert audit.results[-1].reason in unescape(html)


def test_the_report_holds_markup_as_text_and_no_secret(history, shown):
    secret = "ghp_" + "a1B2" * 9
    Session().run(f"git stash push -m {secret}").save(history.transcripts)
    (bundle,) = shown(gl.audit(history.transcripts, history.rules))
    assert "<img src=x" not in bundle["text/html"]
    assert history.markup in unescape(bundle["text/html"])
    assert secret not in bundle["text/html"]


def test_a_problem_is_its_message_and_no_picture(history, shown):
    audit = gl.audit(rules=history.rules)
    (bundle,) = shown(audit)
    assert audit.problem in bundle["text/html"]
    assert "image/png" not in bundle
    assert "<img" not in bundle["text/html"]


def test_the_environment_can_ask_for_the_explorer(history, shown, monkeypatch):
    monkeypatch.setenv("GRUDGELAB_DISPLAY", "live")
    bundles = shown(gl.audit(history.transcripts, history.rules))
    assert any(WIDGET in bundle for bundle in bundles)
    assert "image/png" in bundles[-1]


def test_an_unknown_display_mode_is_refused(history, monkeypatch):
    monkeypatch.setenv("GRUDGELAB_DISPLAY", "vivid")
    with pytest.raises(gl.InputError, match="neither live nor static"):
        show_audit(gl.audit(history.transcripts, history.rules))
