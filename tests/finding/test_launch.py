import json
import os

import pytest

from grudgelab.rules.model import Origin

SCOPED = "---\npaths: src/**\n---\nrule"


def mode(value):
    plugin = {"agents-md@builtin": {"options": {"instructionFiles": value}}}
    return json.dumps({"pluginConfigs": plugin})


def test_files_load_from_managed_to_local_and_each_once(machine):
    expected = [
        ("managed/CLAUDE.md", Origin.MANAGED, None),
        ("home/.claude/CLAUDE.md", Origin.USER, None),
        ("home/.claude/rules/git.md", Origin.USER, None),
        ("home/CLAUDE.md", Origin.PROJECT, str(machine.top / "home")),
        ("home/app/CLAUDE.md", Origin.PROJECT, machine.app),
        ("home/app/.claude/CLAUDE.md", Origin.PROJECT, machine.app),
        ("home/app/.claude/rules/a.md", Origin.PROJECT, machine.app),
        ("home/app/.claude/rules/deep/b.md", Origin.PROJECT, machine.app),
        ("home/app/CLAUDE.local.md", Origin.LOCAL, machine.app),
    ]
    machine.write(dict.fromkeys(["home/app/.claude/rules/c.txt", "home/app/src/CLAUDE.md"], "x"))
    finder = machine.finder({name: name for name, _, _ in expected})
    files = finder.at_launch(machine.app)
    assert [(file.text, file.origin, file.root) for file in files] == expected
    assert finder.user_files() == files[:3]
    assert finder.notes == []


def test_managed_settings_can_hold_instructions(machine):
    finder = machine.finder({"managed/managed-settings.json": '{"claudeMd": "Never use sudo."}'})
    assert [(f.text, f.origin) for f in finder.user_files()] == [("Never use sudo.", "managed")]


def test_a_deleted_folder_still_gets_its_parents_files(machine):
    finder = machine.finder({"home/app/CLAUDE.md": "x"})
    assert machine.names(finder.at_launch(f"{machine.app}/gone/")) == ["home/app/CLAUDE.md"]


@pytest.mark.parametrize("cwd", ["", ".", "app", r"C:\Users\dev\app", "/a\0b", "/a" * 2100])
def test_a_folder_that_is_not_on_this_machine_gets_only_user_files(machine, monkeypatch, cwd):
    finder = machine.finder({"home/.claude/CLAUDE.md": "x", "home/app/CLAUDE.md": "y"})
    monkeypatch.chdir(machine.app)
    assert machine.names(finder.at_launch(cwd)) == ["home/.claude/CLAUDE.md"]
    assert finder.nested(cwd, [machine.app]) == []


@pytest.mark.parametrize(
    ("others", "loads"),
    [
        ({}, True),
        ({"home/.claude/CLAUDE.md": "x", "managed/CLAUDE.md": "y"}, True),
        ({"home/app/.claude/rules/a.md": "x"}, True),
        ({"home/CLAUDE.md": "x"}, False),
        ({"home/app/CLAUDE.local.md": "x"}, False),
        ({"home/app/.claude/CLAUDE.md": "x"}, False),
        ({"home/app/CLAUDE.md": "@AGENTS.md"}, True),
        ({"home/.claude/settings.json": mode("claude-md")}, False),
        ({"home/app/.claude/settings.json": mode("claude-md")}, True),
        ({"home/.claude/settings.json": mode(["nonsense"])}, True),
        (
            {
                "home/.claude/settings.json": mode("claude-md"),
                "managed/managed-settings.json": mode("claude-md-and-agents-md"),
                "home/app/CLAUDE.md": "x",
            },
            True,
        ),
        (
            {
                "home/.claude/settings.json": mode("claude-md-and-agents-md"),
                "home/app/CLAUDE.md": "agents",
            },
            False,
        ),
    ],
)
def test_agents_md_is_a_fallback(machine, others, loads):
    finder = machine.finder({"home/app/AGENTS.md": "agents", **others})
    assert machine.names(finder.at_launch(machine.app)).count("home/app/AGENTS.md") == loads


def test_managed_only_drops_user_and_project_files(machine):
    names = ["managed/CLAUDE.md", "home/.claude/CLAUDE.md", "home/app/CLAUDE.md"]
    machine.write(dict.fromkeys(names, "x"))
    finder = machine.finder({"home/.claude/settings.json": mode("managed-only")})
    assert machine.names(finder.at_launch(machine.app)) == names[:1]


def test_excludes_merge_across_settings_and_spare_managed_files(machine):
    finder = machine.finder(
        {
            "home/.claude/settings.json": '{"claudeMdExcludes": ["**/CLAUDE.md"]}',
            "home/app/.claude/settings.local.json": json.dumps(
                {"claudeMdExcludes": [f"{machine.app}/.claude/rules/{{old,older}}/**"]}
            ),
            "managed/CLAUDE.md": "x",
            "home/.claude/CLAUDE.md": "x",
            "home/app/CLAUDE.md": "x",
            "home/app/.claude/rules/old/a.md": "x",
            "home/app/.claude/rules/b.md": "x",
        }
    )
    names = machine.names(finder.at_launch(machine.app))
    assert names == ["managed/CLAUDE.md", "home/app/.claude/rules/b.md"]


def test_linked_rules_load_once_even_in_a_cycle(machine):
    machine.write({"home/app/shared/a.md": "x", "home/app/AGENTS.md": "y"})
    machine.link("home/app/.claude/rules/shared", "home/app/shared")
    machine.link("home/app/shared/back", "home/app/.claude/rules")
    machine.link("home/app/CLAUDE.md", "home/app/AGENTS.md")
    machine.link("home/app/CLAUDE.local.md", "home/app/AGENTS.md")
    files = machine.finder().at_launch(machine.app)
    assert machine.names(files) == ["home/app/CLAUDE.md", "home/app/.claude/rules/shared/a.md"]


def test_rules_linked_from_outside_need_approval_and_no_paths(machine):
    machine.write({"team/a.md": "x", "team/b.md": SCOPED})
    machine.link("home/app/.claude/rules/team", "team")
    assert machine.finder().at_launch(machine.app) == []
    approval = {"projects": {machine.app: {"hasClaudeMdExternalIncludesApproved": True}}}
    finder = machine.finder({"home/.claude.json": json.dumps(approval)})
    assert machine.names(finder.at_launch(machine.app)) == ["home/app/.claude/rules/team/a.md"]
    assert "b.md" in finder.notes[0]


def test_the_users_linked_rules_need_no_approval(machine):
    machine.write({"dotfiles/a.md": SCOPED})
    machine.link("home/.claude/rules", "dotfiles")
    finder = machine.finder()
    assert [(f.root, f.scope) for f in finder.at_launch(machine.app)] == [(None, ("src/**",))]
    assert finder.notes == []


def test_whatever_is_skipped_is_noted_once_and_the_rest_loads(machine):
    rules = "home/app/.claude/rules"
    machine.link(f"{rules}/dangling.md", "nowhere")
    os.mkfifo(machine.top / rules / "pipe.md")
    finder = machine.finder(
        {
            f"{rules}/big.md": "x" * (4 * 1024 * 1024 + 1),
            f"{rules}/good.md": "x",
            f"{rules}/latin.md": b"fine\ncaf\xe9",
            "home/.claude/settings.json": "{,}",
        }
    )
    for cwd in (machine.app, f"{machine.app}/src"):
        assert machine.names(finder.at_launch(cwd)) == [f"{rules}/good.md"]
    causes = ["settings.json", "4 MiB", "dangling.md", "latin.md:2: not UTF-8", "not a regular"]
    assert all(cause in note for cause, note in zip(causes, finder.notes, strict=True))


def test_nested_files_come_only_from_the_way_down_to_touched_folders(machine):
    finder = machine.finder(
        {
            "home/app/CLAUDE.md": "@api/shared.md",
            "home/app/api/shared.md": "x",
            "home/app/api/CLAUDE.md": "@shared.md @style.md",
            "home/app/api/style.md": "x",
            "home/app/api/v1/.claude/rules/a.md": SCOPED,
            "home/app/api/v1/AGENTS.md": "x",
            "home/app/api/v2/CLAUDE.md": "x",
            "home/app-two/CLAUDE.md": "x",
        }
    )
    api = f"{machine.app}/api"
    touched = [f"{api}/v1/gone", api, machine.app, f"{machine.app}-two", "/", "relative"]
    files = finder.nested(machine.app, touched)
    assert [(f.path, f.origin, f.root, f.scope) for f in files] == [
        (f"{api}/CLAUDE.md", Origin.NESTED, api, ("**",)),
        (f"{api}/style.md", Origin.NESTED, api, ("**",)),
        (f"{api}/v1/.claude/rules/a.md", Origin.NESTED, f"{api}/v1", ("src/**",)),
    ]


def test_a_nested_agents_md_loads_unless_its_folder_has_a_claude_md(machine):
    names = ["home/app/a/AGENTS.md", "home/app/a/b/CLAUDE.md", "home/app/a/b/AGENTS.md"]
    finder = machine.finder({name: name for name in names})
    assert machine.names(finder.nested(machine.app, [f"{machine.app}/a/b"])) == names[:2]


def test_one_finder_reads_each_file_once(machine):
    finder = machine.finder({"home/CLAUDE.md": "first"})
    finder.at_launch(machine.app).clear()
    machine.write({"home/CLAUDE.md": "second"})
    for cwd in (machine.app, f"{machine.app}-two"):
        assert [file.text for file in finder.at_launch(cwd)] == ["first"]


@pytest.mark.parametrize("inside", [".claude/worktrees/fix", "trees/fix"])
def test_a_worktree_inside_its_repository_uses_its_own_copy(machine, inside):
    names = ["home/app/CLAUDE.local.md", f"home/app/{inside}/CLAUDE.md"]
    others = ["home/app/CLAUDE.md", "home/app/.git/worktrees/fix/HEAD", f"home/app/{inside}/.git"]
    files = machine.finder(dict.fromkeys(names + others, "x")).at_launch(f"{machine.app}/{inside}")
    assert machine.names(files) == names
    assert {file.root for file in files} == {f"{machine.app}/{inside}"}


def test_a_removed_worktree_is_held_to_its_repositorys_rules_from_its_own_root(machine):
    finder = machine.finder({"home/app/CLAUDE.md": "@a.md", "home/app/a.md": "x"})
    worktree = f"{machine.app}/.claude/worktrees/fix"
    files = finder.at_launch(worktree)
    assert machine.names(files) == ["home/app/CLAUDE.md", "home/app/a.md"]
    assert {file.root for file in files} == {worktree}


def test_excludes_that_expand_without_end_are_skipped_with_a_note(machine):
    settings = json.dumps({"claudeMdExcludes": ["{a,b}" * 40]})
    finder = machine.finder({"home/.claude/settings.json": settings, "home/app/CLAUDE.md": "x"})
    assert len(finder.at_launch(machine.app)) == 1
    assert "claudeMdExcludes" in finder.notes[0]
