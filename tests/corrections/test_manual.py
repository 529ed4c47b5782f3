"""The commands and the file in docs/corrections.md. Its Python runs with the other pages'."""

import re
import shlex
from pathlib import Path

from commands import grudgelab

import grudgelab as gl

PAGE = (Path(__file__).parents[2] / "docs" / "corrections.md").read_text("utf-8")


def example(language):
    (text,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return text


def test_the_commands_run_in_order(project, monkeypatch, home):
    monkeypatch.chdir(project.folder)
    project.session.save(home / ".claude" / "projects" / "shop")
    states = []
    for line in example("sh").splitlines():
        assert grudgelab(*shlex.split(line, comments=True)[1:]).returncode == 0
        states.append(project.result("force").correction)
    assert states == [None, None, "pinned", "disabled", None]


def test_the_file_does_what_the_page_says(project):
    project.write_rules(project.FORCE, "No emojis.", "Never reseed the database.")
    project.toml.write_text(example("toml"))
    listed = gl.read_rules(project.rules).results
    assert [rule.correction for rule in listed] == ["pinned", "disabled", None, "added"]
    assert listed[2].predicate == 'never run "dbctl seed"'
