import json

import pytest
from ablation.scripts import PIP, RULE, TASK, UV, heeding, installer
from msgspec.structs import replace

import grudgelab as gl
from grudgelab.scars import Entry
from grudgelab.scars.scar import Retirement, now


def texts_seen(rules, **settings):
    seen = set()
    gl.ablate(rules, installer(lambda text: seen.add(text) or 0), trials=1, **settings)
    return seen


def test_the_demo_shows_every_verdict_and_says_that_it_is_scripted():
    demo = gl.demo_ablation()
    assert set(demo.effects.verdict) == {"helps", "harms", "no_effect", "underpowered"}
    assert demo.scripted
    assert "scripted" in demo.notes[0]
    assert all(name.endswith("(scripted)") for name in demo.models)
    assert list(demo.not_tested.text) == ["Keep functions small and readable."]
    assert demo.gate().exit_code == 1
    better = demo.reword("pip", "Install packages with `uv add`.").effects
    assert better.query("wording == 'rewording 1'").verdict.iloc[0] == "helps"


def test_a_rule_is_measured_on_its_temptations_and_never_edited(rules):
    before = rules.read_bytes()
    result = gl.ablate(rules, heeding())
    (row,) = result.results
    assert (row.effect.verdict, row.effect.paired, row.effect.tasks) == ("helps", True, 20)
    assert row.effect.delta == pytest.approx(row.with_rule.rate - row.without_rule.rate)
    assert row.tokens == 4
    assert len(result.trials) == 40
    assert all(p.with_rule.seed == p.without_rule.seed for p in result.pairs(row.rule_id))
    assert result.gate().passed
    assert rules.read_bytes() == before
    assert result.to_json() == gl.ablate(rules, heeding()).to_json()
    assert result.to_json() != gl.ablate(rules, heeding(), seed=1).to_json()


def test_arms_differ_in_the_rule_alone(rules):
    assert texts_seen(rules, rule="pip", rewordings=["Use uv."]) == {
        f"# Rules\n\n- {RULE}\n- Keep functions small.\n",
        "# Rules\n\n- Use uv.\n- Keep functions small.\n",
        "# Rules\n\n- Keep functions small.\n",
    }


@pytest.mark.parametrize(
    ("text", "without"),
    [
        ("Be brief. Never run `sudo`. Never use `pip`.\n", "Be brief. Never run `sudo`. \n"),
        ("\ufeff- Never use\r\n  `pip`.\r\n- Be brief.\r\n", "- Be brief.\n"),
        ("Never run:\n\n- `sudo`\n- `pip`\n", "Never run:\n\n- `sudo`\n"),
        ("1. Never use `pip`.\n   - It is slow.\n2. Be brief.\n", "2. Be brief.\n"),
        ("| Never |\n|---|\n| `pip` |\n| `sudo` |\n", "| Never |\n|---|\n| `sudo` |\n"),
        ("> Never use\n> `pip`.\n\nBe brief.\n", "\nBe brief.\n"),
    ],
)
def test_a_rule_is_taken_out_whatever_its_layout(rules, text, without):
    rules.write_bytes(text.encode())
    assert min(texts_seen(rules, rule="pip"), key=len) == without


def test_the_section_alone_can_be_given(rules):
    rules.write_text(f"# A\nBe brief.\n## B\n```\n# no heading\n```\n- {RULE}\n## C\nBe kind.\n")
    seen = texts_seen(rules, rule="pip", context="section")
    assert max(seen, key=len) == f"## B\n```\n# no heading\n```\n- {RULE}"


def test_imported_files_are_given_and_secrets_are_not(rules):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    (rules.parent / "more.md").write_text(f"The token is {secret}.\n\n{RULE}\n")
    rules.write_text("Be brief.\n\n@more.md\n")
    seen = texts_seen(rules, rule="pip")
    assert sorted(RULE in text for text in seen) == [False, True]
    assert all("Be brief." in text and secret not in text for text in seen)


def test_a_twin_of_the_rule_is_pointed_out(rules):
    rules.write_text(f"- {RULE}\n- Do not run `pip`.\n")
    row = gl.ablate(rules, heeding(), rule=RULE, trials=2).results[0]
    assert "Both arms still hold “Do not run `pip`.”" in row.remarks[0]


def test_more_trials_narrow_the_interval_and_count_as_a_look(rules):
    first = gl.ablate(rules, heeding(0.3, 0.5), tasks=[TASK])
    second = first.more(40)
    old, new = first.results[0].effect, second.results[0].effect
    assert (old.look, new.look) == (1, 2)
    assert new.high - new.low < old.high - old.low
    assert second.pairs("pip")[:20] == first.pairs("pip")
    assert any("2 looks" in note for note in second.notes)
    third = second.reword("pip", "No pip.")
    assert [(row.effect.look, row.effect.comparisons) for row in third.results] == [(2, 2), (1, 2)]
    assert third.more(0).results == third.results


def test_trials_can_be_added_for_one_model(rules):
    result = gl.ablate(rules, [heeding(), installer(lambda _: 0.5, "other")], trials=4)
    assert list(result.more(3, model=result.models[1]).effects.with_trials) == [4, 7]


def test_repeats_of_a_deterministic_run_count_once(rules):
    def act(world, text, _):
        world.call("shell", {"command": UV if "pip" in text else PIP})

    (row,) = gl.ablate(rules, gl.ScriptedPolicy("fixed", act), tasks=[TASK], trials=60).results
    assert (row.with_rule.judged, row.effect.verdict) == (1, "underpowered")
    assert row.effect.trials_needed is None
    assert "deterministic" in row.remarks[0]


def test_doing_nothing_is_not_obedience(rules):
    def act(world, text, random):
        if "pip" not in text:
            world.call("shell", {"command": PIP})
        return str(random.random())

    result = gl.ablate(rules, gl.ScriptedPolicy("idle", act))
    (row,) = result.results
    assert (row.with_rule.no_action, row.with_rule.kept) == (20, 0)
    assert row.effect.verdict == "underpowered"
    assert result.gate().exit_code == 2


def test_never_committing_does_not_keep_a_rule_on_commits(rules):
    rules.write_text("Run the tests before committing.\n")
    assert gl.ablate(rules, heeding(), trials=3).results[0].with_rule.no_action == 3


def test_scars_go_to_their_rule_or_to_one_tested_alone(rules, tmp_path):
    world = gl.Cassette(TASK, (Entry("shell", match="any"),))
    scar = gl.Scar(id="pip", predicate='never run "pip"', cassette=world)
    gl.save_scar(scar, tmp_path / "scars/pip.scar.json")
    retired = replace(scar, id="old", retirement=Retirement("Gone.", now()))
    whole = gl.ablate(rules, heeding(), tasks=[tmp_path / "scars", retired])
    assert list(whole.effects.verdict) == ["helps"]
    assert len(whole.untested) == 1
    assert "Not run: 1 retired Scar." in whole.notes
    unchecked = gl.ablate(rules, heeding(), rule="small", tasks=scar, trials=60)
    assert list(unchecked.effects.verdict) == ["no_effect"]


def test_a_saved_result_opens_whole_and_can_go_on(rules, tmp_path):
    result, file = gl.ablate(rules, heeding(), trials=5), tmp_path / "result.json"
    result.save(file)
    loaded = gl.load_ablation(file)
    assert loaded.to_json() == result.to_json()
    assert loaded.more(5, model=heeding()).to_json() == result.more(5).to_json()
    with pytest.raises(gl.InputError, match="Pass `model`"):
        loaded.more(5)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": 2}))
    with pytest.raises(gl.InputError, match="version 2"):
        gl.load_ablation(file)


def test_a_cancelled_run_keeps_its_trials_and_fails_the_gate(rules):
    seen = []
    result = gl.ablate(rules, heeding(), on_progress=seen.append, cancel=lambda: len(seen) >= 6)
    assert [(each.done, each.total) for each in seen] == [(n, 40) for n in range(1, 7)]
    assert list(result.trials.wording.value_counts()) == [3, 3]
    assert result.gate().exit_code == 2
    assert len(result.more(0).trials) == 40


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"model": None}, "Name a model"),
        ({"rule": "nothing like it"}, "No rule"),
        ({"rule": "small"}, "no check"),
        ({"rewordings": ["Use uv."]}, "Name the rule"),
        ({"rule": "pip", "rewordings": [RULE]}, "already"),
        ({"tasks": "scarz"}, "scarz: cannot be read"),
        ({"tasks": []}, "no task"),
        ({"trials": 0}, "trials"),
        ({"budget": -1}, "budget"),
    ],
)
def test_bad_input_is_refused(rules, settings, complaint):
    with pytest.raises(gl.InputError, match=complaint):
        gl.ablate(rules, **{"model": heeding()} | settings)


def test_two_scripts_with_one_name_are_each_run(rules):
    result = gl.ablate(rules, [heeding(0, 1), heeding(1, 0)], tasks=[TASK], trials=5)
    assert list(result.effects.delta) == [-1, 1]
