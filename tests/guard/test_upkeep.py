import json
import sys

import pytest
from sessions import write

from grudgelab import guard
from grudgelab.guard.hook.commands import launcher_path

FORCE, TESTS = "Never run `git push --force`.", "Run the tests before committing."


@pytest.fixture
def guarded(shop):
    guard.plan_setup().apply()
    return shop


def problems(shop):
    findings = shop.guard("doctor", code=1)["findings"]
    return " ".join(finding["message"] for finding in findings if finding["status"] == "fail")


def rewrite(path, old, new):
    assert old in path.read_text()
    write(path, path.read_text().replace(old, new))


def test_with_no_guard_the_doctor_fails(shop):
    assert "guard setup" in problems(shop)
    assert "guard setup" in shop.run("guard", "compile", code=2)


def test_modes_outlast_setup_compile_and_rewording(guarded):
    guarded.guard("mode", "force", "warn")
    guarded.guard("scars", "disable", "tests")
    guarded.guard("setup", "--yes")
    reworded = "Do not ever run `git push --force`."
    rewrite(guarded.rules, FORCE, reworded)
    assert f"now reads “{reworded}”" in problems(guarded)
    guarded.guard("compile")
    assert guarded.modes() == {reworded: "warn", TESTS: "off"}
    assert "No rule is set to block" in guarded.run("guard", "doctor")
    guarded.guard("remove", "tests")
    assert list(guarded.modes()) == [reworded]


def test_a_deleted_rule_is_dropped_and_its_neighbour_does_not_take_its_place(guarded):
    rewrite(guarded.rules, f"- {FORCE}\n", "")
    assert "is gone from CLAUDE.md" in problems(guarded)
    guarded.guard("compile")
    assert list(guarded.modes()) == [TESTS]
    assert guarded.guard("doctor")["passed"]


def test_a_rule_that_has_only_moved_is_a_warning(guarded):
    rewrite(guarded.rules, "# Rules", "# Rules\n\nWelcome.")
    assert "has moved to CLAUDE.md:5." in guarded.run("guard", "doctor")


@pytest.mark.parametrize("scope", ["local", "user"])
def test_a_named_file_elsewhere_is_followed_too(shop, tmp_path, scope):
    rules = write(tmp_path / "team/CLAUDE.md", "- Never run `sudo`.\n")
    shop.guard("setup", "--yes", "--rules", rules, "--rule", "sudo", "--scope", scope)
    assert shop.guard("doctor")["passed"]
    rewrite(rules, "Never", "Do not")
    assert "now reads" in problems(shop)


def test_the_same_words_in_two_files_are_one_rule_to_the_user(shop, tmp_path):
    write(shop.home / ".claude/CLAUDE.md", f"- {FORCE}\n")
    for scope in ("project", "user"):
        (rule,) = shop.guard("setup", "--yes", "--rule", "force", "--scope", scope)["rules"]
        assert rule["file"].startswith(str(shop.folder)) == (scope == "project")
    assert guard.plan_compile(project=tmp_path).changes == []
    shop.guard("setup", "--yes", "--scope", "local")
    rules = shop.guard("mode", "force", "off")["rules"]
    assert [rule["mode"] for rule in rules if rule["text"] == FORCE] == ["off"] * 4


def test_a_pinned_predicate_and_a_retired_scar_are_noticed(guarded):
    guarded.scar("wipe", 'never run "rm -rf"')
    assert "is not enforced" in guarded.run("guard", "doctor")
    guarded.guard("compile")
    assert len(guarded.modes()) == 3
    guarded.run("scars", "retire", "wipe", "--reason", "Fixed.")
    guarded.run("backtest", 'never run "git push"', "--rule", "force", "--pin")
    found = problems(guarded)
    assert "It is retired" in found
    assert 'now checked by `never run "git push"`' in found


def test_a_clone_in_another_place_has_nothing_to_recompile(guarded, tmp_path, monkeypatch):
    monkeypatch.chdir(guarded.folder.rename(tmp_path / "clone"))
    assert guarded.guard("compile")["changes"] == []
    assert guarded.guard("setup", "--yes")["changes"] == []


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (".grudgelab/guard.json", "{", "guard.json"),
        (".claude/settings.local.json", '{"disableAllHooks": true}', "sets disableAllHooks"),
        ("~/managed/managed-settings.json", '{"allowManagedHooksOnly": true}', "allowManaged"),
        (".claude/settings.json", "{}", "None has the hook"),
        (".claude/settings.json", '{"grudgelab', "settings.json:1"),
    ],
)
def test_the_doctor_names_the_cause(guarded, file, text, cause):
    write(guarded.folder / file.replace("~", str(guarded.home)), text)
    assert cause in problems(guarded)


def test_a_corrupt_rule_file_is_not_written_over_and_can_be_uninstalled(guarded):
    write(guarded.folder / ".grudgelab/guard.json", "{")
    assert "delete it" in guarded.guard("setup", "--yes", code=2)["error"]
    assert "broken" in guarded.run("guard", "statusline")
    assert guarded.guard("uninstall")["backups"]
    assert not (guarded.folder / ".grudgelab").exists()


def test_the_doctor_runs_the_command_and_compile_mends_a_moved_environment(guarded):
    rewrite(launcher_path(), sys.executable, "/moved/python")
    assert "/moved/python" in problems(guarded)
    guarded.guard("compile")
    assert guarded.guard("doctor")["passed"]


def test_the_doctor_runs_no_command_that_is_not_ours_to_the_letter(guarded):
    path = guarded.folder / ".claude/settings.json"
    settings = json.loads(path.read_text())
    handler = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    handler["command"] = f": > ran; {handler['command']}"
    write(path, json.dumps(settings))
    assert "edited" in problems(guarded)
    assert not (guarded.folder / "ran").exists()


def test_the_switches_of_other_agents_and_folder_trust_are_read(guarded):
    write(guarded.home / ".codex/config.toml", "[features]\nhooks = false\n")
    write(guarded.home / ".gemini/settings.json", '// Mine\n{"hooksConfig": {"enabled": false}}')
    write(guarded.home / ".claude.json", '{"projects": {}}')
    notes = " ".join(guarded.guard("setup", "--yes")["notes"])
    shown = guarded.run("guard", "doctor", code=1)
    for switch in ("features.hooks to false", "hooksConfig.enabled to false"):
        assert switch in notes
        assert switch in shown
    assert "until you trust this folder" in shown


def test_uninstalling_an_agent_that_has_no_hook_leaves_the_rules(shop):
    shop.guard("propose", 'never run "curl"', "--why", "No.", "--preventive", "--accept")
    assert shop.guard("uninstall", "--agents", "cursor")["changes"] == []
    assert len(shop.modes()) == 1
    shop.guard("uninstall", "--agents", "all")
    assert shop.modes() == {}
