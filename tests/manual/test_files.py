"""The settings and files that the pages show, read by whatever would read a user's."""

import pytest
import yaml
from manual.pages import ROOT, example
from sessions import Session, write, write_rules

import grudgelab as gl


def test_a_projects_own_knowledge_compiles_the_rule(tmp_path):
    write(tmp_path / "grudgelab.toml", example("phrasings.md", "toml"))
    (rule,) = gl.read_rules(write_rules(tmp_path, "Never reseed the database.")).results
    assert rule.predicate == 'never run "dbctl seed"'


@pytest.mark.parametrize(
    ("touched", "violations"), [("src/a/b.tsx", 1), ("a.md", 1), ("docs/a.md", 0), ("src/a.js", 0)]
)
def test_the_front_matter_scopes_a_rule_file(tmp_path, touched, violations):
    text = example("rule-files.md", "yaml") + "- Never run `git push --force`.\n"
    rules = write(tmp_path / ".claude/rules/git.md", text)
    session = Session(cwd=tmp_path).read(touched).run("git push -f").save(tmp_path / "sessions")
    assert gl.audit(session, rules).violations == violations


def test_the_step_is_the_example_workflows():
    """ci/test_action.py lints that workflow, and runs the Action with its inputs."""
    workflow = yaml.safe_load((ROOT / "examples/github-workflow.yml").read_text("utf-8"))
    assert yaml.safe_load(example("ci.md", "yaml")) == workflow["jobs"]["audit"]["steps"][-1:]


def test_the_trace_loads(tmp_path):
    trace = gl.load_trace(write(tmp_path / "a.jsonl", example("formats.md", "json")))
    assert [call.error for call in trace.calls] == [None, "FileNotFoundError: todo.txt"]
    assert trace.answer == "Buy milk."
