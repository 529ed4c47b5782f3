"""With no rules named, a rule binds only where and when the agent had it."""

import json
import os
import subprocess
from datetime import UTC, datetime

import pytest
from sessions import Session, write, write_rules

import grudgelab as gl

CURL, SUDO, WGET = "Never run `curl`.", "Never use `sudo`.", "Never run `wget`."


@pytest.fixture
def history(home):
    return home / ".claude" / "projects" / "p"


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def accused(audit):
    return sorted((r.session_id, r.excerpt) for r in audit.evidence())


def set_aside(audit):
    return [(r.session_id, r.standing) for r in audit.evidence(set_aside=True)]


def test_each_project_is_held_to_its_own_rules_and_the_users(home, history, shop, tmp_path):
    write_rules(home / ".claude", SUDO)
    write_rules(shop, CURL)
    write_rules(tmp_path / "blog", WGET, name="AGENTS.md")
    for name in ("shop", "blog", "gone"):
        Session(name, tmp_path / name).run("curl").run("wget").run("sudo ls").save(history)
    audit = gl.audit()
    assert accused(audit) == [
        ("blog", "sudo ls"),
        ("blog", "wget"),
        ("gone", "sudo ls"),
        ("shop", "curl"),
        ("shop", "sudo ls"),
    ]
    assert "1 project folder missing" in audit.notes[0]
    assert set(gl.audit(project="shop").rules["text"]) == {SUDO, CURL}


def test_the_same_words_in_two_projects_are_two_rules(history, tmp_path):
    for name in ("shop", "blog"):
        write_rules(tmp_path / name, CURL)
        Session(name, tmp_path / name).run("curl").save(history)
    rules = gl.audit().rules
    assert (rules["rule_id"].nunique(), rules["violations"].tolist()) == (2, [1, 1])


def test_paths_start_at_the_project_even_for_a_session_below_it(history, shop):
    write_rules(shop, "Never edit files under `api/generated/`.")
    (shop / "api").mkdir()
    Session("s", shop / "api").edit("generated/a.go").save(history)
    assert gl.audit().violations == 1


def test_a_nested_file_binds_once_its_folder_is_touched(history, shop):
    write_rules(shop / "web", CURL)
    Session("never", shop).run("curl 0").save(history)
    session = Session("s", shop).run("curl 1").read("web/a.ts").run("curl 2")
    session.run("cd api && curl 3").add("system", subtype="compact_boundary").run("curl 4")
    session.save(history)
    assert accused(gl.audit()) == [("s", "curl 2")]


def test_a_scoped_rule_binds_only_its_paths_and_only_when_loaded(history, shop):
    text = "---\npaths:\n  - 'src/**/*.ts'\n---\n- Never use `console.log`.\n"
    rules = write(shop / ".claude/rules/ts.md", text)
    code = "console.log(1)"
    Session("inside", shop).read("src/a.ts").edit("src/a.ts", code).save(history)
    Session("outside", shop).read("src/a.ts").edit("tools/a.ts", code).save(history)
    Session("unseen", shop).write("src/b.ts", code).save(history)
    audit = gl.audit()
    assert (accused(audit), set_aside(audit)) == ([("inside", code)], [("unseen", "not loaded")])
    assert accused(gl.audit(rules=rules)) == [("inside", code), ("unseen", code)]


def test_subagents_that_get_no_rules_are_not_accused(history, shop):
    rules = write_rules(shop, CURL)
    main = Session("s", shop)
    main.call("Agent", {"subagent_type": "Plan"}, toolUseResult={"agentId": "a1"}).save(history)
    for name in ("a1", "a2", "a3"):
        path = main.subagent(name).run(f"curl {name}").save(history)
    assert gl.audit().violations == 2
    write(path.with_suffix(".meta.json"), json.dumps({"agentType": "Explore"}))
    audit = gl.audit()
    assert (accused(audit), audit.rules["not_loaded"].item()) == ([("s", "curl a2")], 2)
    assert gl.audit(rules=rules).violations == 3


def commit(folder, day, *rules):
    write_rules(folder, *rules)
    environment = os.environ | {"GIT_AUTHOR_DATE": f"2026-10-{day:02}T00:00:00Z"}
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "rules"]):
        subprocess.run(git + arguments, env=environment, check=True, capture_output=True)


@pytest.mark.parametrize("kind", ["User", "AutoMem"])
def test_ignored_not_yet_written_and_never_loaded_are_told_apart(kind, home, history, shop):
    def session(name, day, path, kind, text):
        given = {"type": "instructions", "files": [{"path": path, "type": kind, "content": text}]}
        started = Session(name, shop, datetime(2026, 10, day, tzinfo=UTC))
        started.add("attachment", attachment=given).run("curl").run("sudo ls").save(history)

    commit(shop, 5, SUDO)
    commit(shop, 10, SUDO, CURL)
    other = str(home / "other.md"), kind, "- Be brief.\n"
    session("a: before both", 2, *other)
    session("b: between, without the file", 7, *other)
    session("c: on an old branch", 12, str(shop / "CLAUDE.md"), "Project", f"- {SUDO}\n")
    audit = gl.audit()
    assert accused(audit) == [("c: on an old branch", "sudo ls")]
    aside = audit.set_aside
    assert sorted(zip(aside.session_id.str[0], aside.excerpt, aside.standing, strict=True)) == [
        ("a", "curl", "before"),
        ("a", "sudo ls", "before"),
        ("b", "curl", "before"),
        ("b", "sudo ls", "not loaded"),
        ("c", "curl", "not loaded"),
    ]
    assert [r.sessions for r in audit.results if r.text in (SUDO, CURL)] == [1, 0]
    assert gl.load_ledger().receipts.excerpt.tolist() == ["sudo ls"]


def test_a_session_older_than_a_rule_is_its_baseline(history, shop):
    commit(shop, 5, SUDO)
    commit(shop, 10, SUDO, CURL)
    for name, day in (("old", 2), ("new", 12)):
        start = datetime(2026, 10, day, tzinfo=UTC)
        Session(name, shop, start).run("curl").run("sudo ls").save(history)
    audit = gl.audit()
    assert accused(audit) == [("new", "curl"), ("new", "sudo ls"), ("old", "sudo ls")]
    assert set_aside(audit) == [("old", "before")]
    assert gl.audit().to_json() == audit.to_json()
    assert gl.audit(rules=shop / "CLAUDE.md").violations == 4


def test_the_text_that_a_session_recorded_decides(history, shop):
    files = [{"path": str(shop / "CLAUDE.md"), "type": "Project", "content": f"- {SUDO}\n"}]
    files.append({"path": "/m/MEMORY.md", "type": "AutoMem", "content": f"- {WGET}\n"})
    session = Session("s", shop).add(
        "attachment", attachment={"type": "instructions", "files": files}
    )
    session.run("curl").run("sudo ls").run("wget").save(history)
    assert accused(gl.audit()) == [("s", "sudo ls")]
    write_rules(shop, SUDO, CURL)
    audit = gl.audit()
    assert (accused(audit), set_aside(audit)) == ([("s", "sudo ls")], [("s", "before")])


def test_a_projects_choice_of_tool_overrules_the_users(home, history, shop, tmp_path):
    write_rules(home / ".claude", "Use `pnpm`, not `npm`.")
    write_rules(shop, "Use `npm`, not `pnpm`.")
    Session("shop", shop).run("npm ci").run("pnpm i").save(history)
    Session("blog", tmp_path).run("npm ci").save(history)
    audit = gl.audit()
    assert accused(audit) == [("blog", "npm ci"), ("shop", "pnpm i")]
    assert set_aside(audit) == [("shop", "overruled")]


def test_a_nested_choice_of_tool_overrules_the_projects(history, shop):
    write_rules(shop, "Use `pnpm`, not `npm`.")
    write_rules(shop / "legacy", "Use `npm`, not `pnpm`.")
    Session("in", shop).read("legacy/a.js").run("cd legacy && npm ci").save(history)
    Session("out", shop).run("npm ci").save(history)
    assert accused(gl.audit()) == [("out", "npm ci")]


def test_a_recorded_rule_is_recognised_although_it_is_scrubbed(history, shop):
    path = write_rules(shop, "Never run `ssh deploy@prod.example.com`.")
    files = [{"path": str(path), "type": "Project", "content": path.read_text()}]
    session = Session("s", shop).add(
        "attachment", attachment={"type": "instructions", "files": files}
    )
    session.run("ssh deploy@prod.example.com").save(history)
    assert gl.audit().violations == 1


@pytest.mark.parametrize("scope", ["src/**/*.ts", "**/*.ts"])
def test_a_scoped_rule_spares_the_paths_that_it_excludes(history, shop, scope):
    text = f"---\npaths: ['{scope}', '!src/legacy/**']\n---\n- Never use `console.log`.\n"
    write(shop / ".claude/rules/ts.md", text)
    for name, path in (("inside", "src/a.ts"), ("excluded", "src/legacy/a.ts")):
        Session(name, shop).read(path).edit(path, "console.log(1)").save(history)
    assert accused(gl.audit()) == [("inside", "console.log(1)")]
