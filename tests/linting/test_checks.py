import pytest
from sessions import write

import grudgelab as gl

PNPM, NPM = "- Use `pnpm`, not `npm`.\n", "- Use `npm`, not `pnpm`.\n"
HABIT = "- Prefer small functions with one job.\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PNPM, NPM),
        (PNPM, "- Use `yarn`, not `npm`.\n"),
        ("- Never run `make lint`.\n", "- Always run `make lint` before committing.\n"),
        ("- Always use semicolons.\n", "- No semicolons.\n"),
        ("- Prefer tabs over spaces.\n", "- Use spaces, not tabs.\n"),
    ],
)
def test_opposite_rules_conflict(project, first, second):
    (found,) = project.findings("conflict", {"CLAUDE.md": first + second})
    assert (found.line, found.other_line, found.severity) == (2, 1, "warning")


@pytest.mark.parametrize(
    "text",
    [
        PNPM + "- Never run `npm install`.\n",
        "- Never run `git push --force`.\n- Always run `git push` after committing.\n",
        f"## Frontend\n{PNPM}## Backend\n{NPM}",
        "- Do NOT create task lists.\n- ❌ Do NOT create task lists.\n",
        "- Prefer old and reliable over new.\n- Prefer proven over new.\n",
    ],
)
def test_rules_that_can_both_be_kept_do_not(project, text):
    assert project.findings("conflict", {"CLAUDE.md": text}) == []


def test_a_nested_file_may_mean_to_win_and_its_sibling_is_no_rival(project):
    files = {"web/CLAUDE.md": NPM, "cli/CLAUDE.md": PNPM}
    assert project.places("conflict", files) == []
    assert project.places("conflict", {"CLAUDE.md": PNPM}) == [("web/CLAUDE.md", 1, "info")]


def test_a_disabled_check_conflicts_with_nothing(project):
    assert project.findings("conflict", {"CLAUDE.md": PNPM + "- Use `yarn`, not `npm`.\n"})
    entry = '[[rule]]\nfile = "CLAUDE.md"\ntext = "Use `yarn`, not `npm`."\ndisabled = true\n'
    assert project.findings("conflict", {"grudgelab.toml": f"version = 1\n{entry}"}) == []


def test_a_duplicate_is_what_one_agent_is_told_twice(project):
    assert project.places("duplicate", {"CLAUDE.md": HABIT, "GEMINI.md": HABIT}) == []
    again = {".claude/rules/style.md": f"# Style\n\n{HABIT.upper()}"}
    assert project.places("duplicate", again) == [(".claude/rules/style.md", 3, "warning")]


def test_a_link_to_a_file_is_no_copy_of_it(project):
    (project.top / "CLAUDE.md").symlink_to("AGENTS.md")
    assert project.findings("duplicate", {"AGENTS.md": HABIT}) == []
    assert list(gl.lint(project.top).files.agents) == [("AGENTS.md", "Claude Code")]


def test_a_copied_section_is_one_finding(project):
    section = "".join(f"- Never run `make target{n}`.\n" for n in range(6))
    (found,) = project.findings("duplicate", {"CLAUDE.md": section, "CLAUDE.local.md": section})
    assert found.message == "6 rules, from this on, repeat ones in CLAUDE.md."


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("CLAUDE.md", "Intro\n\n@docs/gone.md\n", "`@docs/gone.md` imports nothing"),
        ("CLAUDE.md", "Read @docs/guide.md.\n", "The `.` is taken for part of the path"),
        (".claude/CLAUDE.md", "@docs/guide.md\n", "starts at the importing file's own folder"),
        (".claude/rules/a.md", "---\npaths: lib/**\n---\n", "so this file never loads"),
        (".claude/rules/a.md", "---\npaths: '*.py'\n---\n", "Did you mean `**/*.py`?"),
        (".cursor/rules/a.mdc", "---\nglobs: **/*.rs\n---\n", "so this file never loads"),
        (".cursor/rules/a.md", HABIT, "Cursor reads only `.mdc`"),
        (".github/instructions/a.md", HABIT, "Copilot reads only"),
        ("Gemini.md", HABIT, "only `GEMINI.md` loads"),
    ],
)
def test_what_never_loads_is_told_with_its_cause(project, name, text, words):
    project.write({name: text})
    (found,) = gl.lint(project.top).results
    assert (found.check, found.severity) == ("never_loads", "warning")
    assert words in found.message


def test_what_loads_is_left_alone(project):
    scoped = "---\npaths: ['src/**/*.py', 'src/**/*.pyi']\n---\n"
    files = {"CLAUDE.md": "@docs/guide.md and @types/node\n", ".claude/rules/a.md": scoped}
    assert project.findings("never_loads", files) == []


def test_a_file_that_cannot_be_read_is_never_passed_over(project):
    project.write({"AGENTS.md": HABIT})
    (project.top / "GEMINI.md").write_bytes(b"caf\xe9")
    assert "not UTF-8" in gl.lint(project.top).results[0].message
    assert "not UTF-8" in gl.lint(project.top, ignore=["never_loads"]).notes[0]


def test_rent_is_due_only_for_what_always_loads(project, home):
    long = "## Notes\n" + "Text here.\n" * 200
    write(home / ".claude/CLAUDE.md", "x" * 40 + "\n<!-- The model never sees this. -->\n")
    files = {"CLAUDE.md": long, ".claude/rules/a.md": f"---\npaths: src/**\n---\n{long}"}
    (found,) = project.findings("token_rent", files)
    assert found.message.startswith("201 lines, est. 552 tokens")
    assert gl.lint(project.top).rent == {"Claude Code": 552 + 11}


def test_secrets_are_scrubbed_and_markup_stays_text(project):
    token = "ghp_" + "a1B2" * 9
    project.write({"CLAUDE.md": f"@{token}/a.md\n\n- No a<b.\n- Always use a<b.\n"})
    result = gl.lint(project.top)
    assert result.warnings == 2
    assert token not in result.to_json()
    assert "a&lt;b" in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"project": "gone"}, "gone: no such folder"),
        ({"rules": "gone.md"}, "gone.md: cannot be read"),
        ({"ignore": ["rent"]}, "'rent' is none of"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(gl.InputError, match=words):
        gl.lint(**arguments)


def test_the_same_point_under_two_items_is_no_duplicate(project):
    text = f"- The reader:\n  {HABIT}- The writer:\n  {HABIT}"
    assert project.places("duplicate", {"CLAUDE.md": text}) == []
    twice = f"- The reader:\n  {HABIT}  {HABIT}"
    assert project.places("duplicate", {"CLAUDE.md": twice}) == [("CLAUDE.md", 3, "warning")]


def test_an_outer_item_can_limit_a_rule_as_a_heading_does(project):
    assert project.findings("conflict", {"CLAUDE.md": f"- Web\n  {PNPM}- Docs\n  {NPM}"}) == []
    assert project.findings("conflict", {"CLAUDE.md": f"- Tools\n  {PNPM}- Habits\n  {NPM}"})
