import json

import pytest


@pytest.mark.parametrize(
    ("text", "imported"),
    [
        ("@a.md", True),
        ("- See @./a.md#style for more", True),
        ("**@a.md**", True),
        ("# Title\r\n\r\n@a.md\r\n", True),
        ("<!-- note --> @a.md", True),
        ("<important>\n@a.md\n</important>", True),
        ("`@a.md`", False),
        ("run `x @a.md y`", False),
        ("```\n@a.md\n```", False),
        ("- item\n\n  ~~~\n  @a.md\n  ~~~", False),
        ("<!--\n\n@a.md\n\n-->", False),
        ('"@a.md"', False),
        ("someone@a.md", False),
        ("---\nnote: see @a.md\n---\n", False),
        ("Use @types/node, @/components/ui and @pytest.fixture", False),
    ],
)
def test_only_prose_imports(machine, text, imported):
    finder = machine.finder({"home/app/CLAUDE.md": text, "home/app/a.md": "x"})
    assert len(finder.at_launch(machine.app)) == 1 + imported
    assert finder.notes == []


def test_imports_start_at_the_importing_file_and_inherit_from_it(machine):
    finder = machine.finder(
        {
            "home/app/.claude/rules/a.md": "---\npaths: src/**\n---\n@../../docs/my\\ style.md",
            "home/app/docs/my style.md": "@more.md",
            "home/app/docs/more.md": "@my\\ style.md",
        }
    )
    files = finder.at_launch(machine.app)
    assert machine.names(files[1:]) == ["home/app/docs/my style.md", "home/app/docs/more.md"]
    assert {(f.origin, f.root, f.scope) for f in files} == {("project", machine.app, ("src/**",))}


@pytest.mark.parametrize(("second", "scope"), [("", ()), ("paths: b/*\n", ("a/*", "b/*"))])
def test_a_file_imported_twice_binds_wherever_either_importer_does(machine, second, scope):
    finder = machine.finder(
        {
            "home/app/.claude/rules/a.md": "---\npaths: a/*\n---\n@../../shared.md",
            "home/app/.claude/rules/b.md": f"---\n{second}---\n@../../shared.md",
            "home/app/shared.md": "shared",
        }
    )
    assert [f.scope for f in finder.at_launch(machine.app) if f.text == "shared"] == [scope]


def test_imports_stop_after_four_hops(machine):
    chain = {f"home/app/{n}.md": f"@{n + 1}.md" for n in range(1, 6)}
    finder = machine.finder({"home/app/CLAUDE.md": "@1.md @docs/gone.md", **chain})
    assert machine.names(finder.at_launch(machine.app))[1:] == list(chain)[:4]
    assert finder.notes == [
        f"Skipped @5.md in {machine.app}/4.md: imports stop after 4 hops.",
        f"Skipped @docs/gone.md in {machine.app}/CLAUDE.md: no such file.",
    ]


def test_user_files_import_from_anywhere(machine):
    finder = machine.finder({"home/.claude/CLAUDE.md": "@~/style.md", "home/style.md": "x"})
    assert machine.names(finder.user_files()) == ["home/.claude/CLAUDE.md", "home/style.md"]


@pytest.mark.parametrize("state", ["home/.claude.json", "home/.claude/.claude.json"])
@pytest.mark.parametrize("approved", [True, False])
def test_external_imports_wait_for_the_repositorys_approval(machine, state, approved):
    projects = {
        machine.app: {"hasClaudeMdExternalIncludesApproved": approved},
        str(machine.top / "home"): {"hasClaudeMdExternalIncludesApproved": True},
    }
    finder = machine.finder(
        {
            state: json.dumps({"projects": projects}),
            "home/app/.git/HEAD": "",
            "home/app/CLAUDE.md": "@style.md",
            "home/app/style.md": "x",
        }
    )
    assert len(finder.at_launch(machine.app)) == 2
    assert len(finder.at_launch(f"{machine.app}/src")) == 1 + approved
    assert ["no approval" in note for note in finder.notes] == ([] if approved else [True])
