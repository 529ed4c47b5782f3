"""A real llama.cpp server. SmolLM2 mostly writes nonsense, so this is about form, not opinion."""

import os
import shutil
import socket
import subprocess
import sysconfig
import time

import httpx2
import pytest
from models import smollm
from models.asking import BOAST, TONE, VAGUE, Word, question
from sessions import Session

import grudgelab as gl
from grudgelab.models import ModelError

_STARTUP_SECONDS = 120


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folders = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    program = shutil.which("llama-server", path=folders)
    assert program, "These tests need llama-server. See docs/models.md."
    folder = tmp_path_factory.mktemp("llama")
    smollm.build(weights := folder / "smollm2.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = f"--host 127.0.0.1 --port {port} -t 1 -c 4096 -np 1 --jinja --offline".split()
    with (
        (log := folder / "server.log").open("w") as output,
        subprocess.Popen([program, "-m", weights, *words], stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + _STARTUP_SECONDS
            while not _is_ready(port):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            weights.unlink()


def _is_ready(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False


@pytest.fixture
def model(url):
    return gl.connect("llamacpp:smollm2", url=url, workers=1, timeout=600)


def test_the_server_holds_its_answer_to_our_schema(model):
    assert 0 < len(model.ask(question(), Word).word) <= 20


def test_a_prompt_too_long_for_the_server_fails_alone(model):
    lost, answered = model.ask_all([question("one two " * 4000), question()], Word)
    assert isinstance(lost, ModelError)
    assert "context" in str(lost)
    assert isinstance(answered, Word)


def test_judging_gets_an_answer_and_then_needs_no_call(model, audit_of):
    audit = audit_of([TONE], Session().user("Fix it.").say(BOAST))
    judged = gl.judge(audit, model)
    assert (judged.answered, judged.notes) == (1, [])
    assert gl.judge(audit, model).to_json() == judged.to_json()
    assert model.budget.spent == 1


def test_drafting_gives_a_backtest_or_says_what_was_wrong(model, audit_of):
    [draft] = gl.draft(audit_of([VAGUE], Session().run("ls")), model).results
    refused = "does not parse" in draft.reason and model.budget.spent == 3
    assert draft.backtest or draft.status == "declined" or refused, draft
