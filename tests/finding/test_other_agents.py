import pytest
from sessions import Session, write

import grudgelab as gl
from grudgelab.rules.finding import named_files

RULE = "- Never run `git push --force`.\n"
CURSOR, WINDSURF = ".cursor/rules/git.mdc", ".windsurf/rules/git.md"
COPILOT = ".github/instructions/git.instructions.md"


def violations(folder, name, front_matter, touched):
    write(folder / "app" / name, (f"---\n{front_matter}\n---\n" if front_matter else "") + RULE)
    transcript = Session().read(touched).run("git push -f").save(folder / "sessions")
    return gl.audit(transcript, folder / "app").violations


@pytest.mark.parametrize(
    ("name", "front_matter"),
    [
        ("AGENTS.md", ""),
        ("GEMINI.md", ""),
        (".cursorrules", ""),
        (".windsurfrules", ""),
        (".github/copilot-instructions.md", ""),
        (CURSOR, "globs: *.ts\nalwaysApply: true"),
        (COPILOT, 'applyTo: "**"'),
        (WINDSURF, "trigger: always_on"),
    ],
)
def test_each_agents_file_is_found_in_a_named_folder(tmp_path, name, front_matter):
    assert violations(tmp_path, name, front_matter, "README.md") == 1


@pytest.mark.parametrize(("touched", "expected"), [("src/ui/a.tsx", 1), ("src/a.py", 0)])
@pytest.mark.parametrize(
    ("name", "front_matter"),
    [
        (CURSOR, "description:\nglobs: **/*.ts, src/**/*.{tsx,jsx}\nalwaysApply: false"),
        (CURSOR, 'globs: ["**/*.ts", "**/*.tsx"]'),
        (CURSOR, "globs:\n  - '**/*.ts'\n  - '**/*.tsx'"),
        (COPILOT, 'applyTo: "**/*.ts,**/*.tsx"'),
        (WINDSURF, "trigger: glob\nglobs: *.tsx"),
    ],
)
def test_a_scoped_file_binds_once_a_match_is_touched(
    tmp_path, name, front_matter, touched, expected
):
    assert violations(tmp_path, name, front_matter, touched) == expected


@pytest.mark.parametrize(
    ("name", "front_matter"),
    [
        (CURSOR, "description: Git\nalwaysApply: false"),
        (".cursor/rules/git.md", "alwaysApply: true"),
        (COPILOT, "description: Git"),
        (WINDSURF, "trigger: manual"),
    ],
)
def test_a_file_that_loads_on_request_binds_only_when_named(tmp_path, name, front_matter):
    path = write(tmp_path / name, f"---\n{front_matter}\n---\n{RULE}")
    files, notes = named_files([tmp_path])
    assert files == []
    assert "does not load by itself" in notes[0]
    assert [file.path for file in named_files([path])[0]] == [str(path)]


def test_claude_code_is_not_held_to_another_agents_file(tmp_path):
    project = tmp_path / "app"
    write(project / "CLAUDE.md", "- Never run `curl`.\n")
    write(project / "GEMINI.md", RULE)
    transcript = Session(cwd=project).run("git push -f").save(tmp_path / "sessions")
    assert gl.audit(transcript).violations == 0
    named = gl.audit(transcript, project)
    assert named.violations == 0
    assert "1 file for other agents" in named.notes[0]
