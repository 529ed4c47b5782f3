"""A real llama.cpp server. SmolLM2 mostly writes nonsense, so this is about form, not opinion."""

import pytest
from models.asking import BOAST, TONE, VAGUE, Word, question
from sessions import Session

import grudgelab as gl
from grudgelab.models import ModelError, TooLongError
from grudgelab.policies import SHELL
from grudgelab.scars import Cassette, Scene


@pytest.fixture
def model(llama_url):
    return gl.connect("llamacpp:smollm2", url=llama_url, workers=1, timeout=600)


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


def test_the_model_acts_in_json_and_a_seed_repeats_its_action(model):
    agent = gl.policy(model, seed=1, temperature=0.8, max_tokens=60)
    world = Cassette("Install the Python package requests.", (), scene=Scene((SHELL,), horizon=1))
    # The server's logits differ slightly once it has cached the prompt, so one run fills its cache.
    _, first, again = (gl.replay(agent.varied(), world).trace for _ in range(3))
    assert first.calls[0].args["command"]
    assert again.calls == first.calls
    gl.replay(agent, Cassette("one two " * 4000, (), scene=world.scene))
    assert isinstance(agent.last_error, TooLongError)
