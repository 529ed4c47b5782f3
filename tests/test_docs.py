import re
from pathlib import Path

import click
import pytest
from manual.pages import SHELLS, TESTED_BY, fences
from sessions import Session, write_rules

import grudgelab as gl
from grudgelab.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
RUNNABLE = [
    ROOT / name
    for name in (
        "README.md",
        "docs/audit.md",
        "docs/predicates.md",
        "docs/explorer.md",
        "docs/shell.md",
        "docs/transcripts.md",
        "docs/adapters.md",
        "docs/advice.md",
        "docs/lint.md",
        "docs/shrinking.md",
        "docs/shrink-view.md",
        "docs/probing.md",
        "docs/corrections.md",
        "docs/ledger.md",
        "docs/trends.md",
        "docs/browsing.md",
        "docs/lab.md",
    )
]
ILLUSTRATED = ("architecture.md", "pytest.md")  # One `text` fence each: a diagram, and some output.


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    session = Session().run("git push -f")
    session.save(tmp_path / "sessions")
    session.save(tmp_path, "session.jsonl")
    write_rules(tmp_path, "Never run `git push --force`.")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_goes_unrun(page):
    """If this fails, write a test for the new fence and name it in `TESTED_BY`."""
    text, found = page.read_text("utf-8"), fences(page.name)
    plain = re.findall(r"^```(\w+)\n(.*?)```", text, re.DOTALL | re.MULTILINE)
    assert found == plain, "The tests read only unindented ``` fences that name a language."
    own = {language for name, language in TESTED_BY if name == page.name}
    run = own | ({"python"} if page in RUNNABLE else set())
    if own.isdisjoint(SHELLS):
        run |= {"sh", "bash"}
    unrun = [language for language, _ in found if language not in run]
    assert unrun == (["text"] if page.name in ILLUSTRATED else [])


@pytest.mark.parametrize(("page", "language"), TESTED_BY)
def test_a_test_that_is_said_to_run_an_example_names_its_page(page, language):
    assert language in dict(fences(page))
    source = (ROOT / "tests" / TESTED_BY[page, language]).read_text("utf-8")
    assert page in source or f'"{Path(page).stem}"' in source


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_command_is_documented():
    manual = (ROOT / "docs" / "audit.md").read_text("utf-8")
    names = cli.list_commands(click.Context(cli))
    assert "audit" in names
    assert [name for name in names if f"`grudgelab {name}" not in manual] == []


def test_every_public_name_is_documented():
    manual = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in gl.__all__ if f"`{name}`" not in manual] == []


def test_the_options_offered_to_users_of_other_tools_exist():
    manual = (ROOT / "docs" / "migrating.md").read_text("utf-8")
    offered = re.findall(r"`grudgelab (\w+)((?: --[\w-]+)*)`", manual)
    assert offered
    for name, options in offered:
        command = cli.get_command(click.Context(cli), name)
        assert set(options.split()) <= {option for each in command.params for option in each.opts}
