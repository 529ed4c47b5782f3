import threading

import pytest
from browser import send
from models.scripted import Http
from reproducing.stories import audited, provoked

import grudgelab as gl

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


@pytest.fixture
def evidence(tmp_path):
    evidence = audited(tmp_path).explore().evidence
    send(evidence.transcript, action="scar", value="")
    evidence.scar_maker.folder.value = str(tmp_path / "scars")
    return evidence


@pytest.mark.parametrize(
    ("model", "said"),
    [("", "Name a model"), ("<b>", "&lt;b&gt;"), ("compatible:m,url={}", "no such model")],
)
def test_an_error_shows_in_the_view(model, said, evidence, serve):
    maker = evidence.scar_maker
    maker.model.value = model.format(serve(Http(404, "no such model")).url)
    send(maker.state, action="start", value="")
    if maker.worker:
        maker.worker.join()
    assert said in maker.state.html
    assert not maker.model.disabled


def test_the_kernel_stays_free_and_stopping_keeps_what_was_seen(evidence, serve):
    maker, waiting, go_on = evidence.scar_maker, threading.Event(), threading.Event()

    def held_up(request):
        waiting.set()
        go_on.wait(30)
        return provoked(request)

    maker.model.value = f"compatible:m,url={serve(held_up).url}"
    send(maker.state, action="start", value="")
    assert waiting.wait(30)
    send(evidence.transcript, action="scar", value="")
    assert "A Scar is being made" in evidence.status.html
    send(maker.state, action="stop", value="")
    go_on.set()
    maker.worker.join()
    assert (maker.result.stage, maker.result.violations) == ("interrupted", 1)
    assert maker.result.path.exists()


def test_a_click_makes_a_scar_and_shows_its_shrink(tab, serve, tmp_path):
    audited(tmp_path)
    paths = str(tmp_path / "story.jsonl"), str(tmp_path / "CLAUDE.md")
    tab.create(f"import grudgelab as gl\ngl.audit(*{paths!r})")
    tab.run_all()
    tab.page.get_by_role("button", name="Make a Scar").click()
    form = tab.page.locator(".gl-scar-maker")
    form.get_by_label("Model").fill(f"compatible:m,url={serve(provoked).url},temperature=0")
    form.get_by_label("Folder").fill(str(tmp_path / "scars"))
    form.get_by_role("button", name="Start").click()
    expect(form.locator(".gl-made")).to_contain_text("2 of 6 entries left")
    expect(form.locator(".gl-shrink")).to_contain_text("From 6 entries")
    [file] = gl.load_scars(tmp_path / "scars" / "drafts")
    assert file.scar.shrink
