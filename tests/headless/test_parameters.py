import json
import re
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grudgelab import InputError
from grudgelab.cli import main
from grudgelab.headless.parameters import PARAMETERS, AuditParameters, accept


def test_values_are_taken_as_papermill_types_them(project):
    (project / "2026").mkdir()
    typed = {"transcripts": 2026, "rules": [Path("rules.md")], "project": 42, "min_score": 90}
    dates = {"since": 20261102, "until": date(2026, 11, 3)}
    assert accept(typed | dates | {"max_violations": "0", "json_out": None}).given == {
        "rules": ["rules.md"],
        "transcripts": ["2026"],
        "since": "20261102",
        "until": "2026-11-03",
        "project": "42",
        "max_violations": 0,
        "min_score": 90,
    }


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("max_violation", 0, "There is no parameter 'max_violation'. Did you mean max_violations?"),
        ("MIN-SCORE", 90, "Did you mean min_score?"),
        ("zzz", 1, "There are: rules, transcripts,"),
        ("max_violations", -1, "max_violations=-1: should be greater than or equal to 0."),
        ("max_violations", 1.5, "should be a valid integer"),
        ("max_violations", "", "should be a valid integer"),
        ("max_violations", False, "should be a number"),
        ("min_score", 101, "less than or equal to 100"),
        ("min_score", float("nan"), "finite number"),
        ("since", 14, "since=14: is not a date. Write it like"),
        ("transcripts", 1.1, "pass it with -r"),
        ("transcripts", "missing", "transcripts='missing': no such file or folder."),
        ("rules", "", "at least 1 character"),
        ("rules", [], "at least 1 item"),
        ("json_out", "rules.md", "ends in .json"),
    ],
)
def test_a_bad_parameter_is_named_with_its_cause(project, name, value, message):
    with pytest.raises(InputError) as refusal:
        accept({name: value})
    assert message in str(refusal.value)
    assert (project / "rules.md").exists()


@given(
    st.sampled_from(sorted(set(AuditParameters.model_fields) - {"json_out"})),
    st.one_of(st.text(), st.integers(), st.floats(), st.booleans(), st.lists(st.text())),
)
def test_a_value_is_used_or_refused_and_never_dropped(name, value):
    try:
        outcome = " ".join(accept({name: value}).given)
    except InputError as refusal:
        outcome = str(refusal)
    assert outcome.startswith(name)


def test_the_command_lists_every_mistake_and_leaves_no_earlier_result(project, capsys):
    (project / "result.json").write_text('{"gate": {"passed": true}}')
    words = "-p min_scor 90 -p since soon -p max_violations 1 -p max_violations 2"
    code = main(f"notebook audit --out out.ipynb --json -p json_out result.json {words}".split())
    error = json.loads(capsys.readouterr().out)["error"]
    assert code == 2
    assert all(part in error for part in ("mean min_score?", "since='soon'", "max_violations=["))
    assert sorted(path.name for path in project.iterdir()) == ["history", "rules.md"]


@pytest.mark.parametrize("words", ["--out rules.md", "--out a.ipynb --html rules.md"])
def test_an_output_never_replaces_another_kind_of_file(project, capsys, words):
    assert main(["notebook", "audit", *words.split()]) == 2
    assert "'rules.md': should be one file name that ends in" in capsys.readouterr().err
    assert "Never run" in (project / "rules.md").read_text()


def test_a_report_never_replaces_a_scar(project):
    scar = project / "leak.scar.json"
    scar.write_text("{}")
    with pytest.raises(InputError, match="named like a Scar"):
        accept({"json_out": str(scar)})
    assert scar.read_text() == "{}"


def test_an_output_that_is_one_of_several_inputs_is_not_removed(project):
    (project / "session.json").write_text("{}")
    with pytest.raises(InputError, match="json_out and transcripts name one file"):
        accept({"transcripts": ["rules.md", "session.json"], "json_out": "./session.json"})
    assert (project / "session.json").exists()


@pytest.mark.parametrize("name", PARAMETERS)
def test_the_help_names_every_parameter_under_its_notebook(name, capsys):
    main(["notebook", "--help"])
    listed = re.search(rf"\b{name}:\s([^.]*)", capsys.readouterr().out)[1]
    assert set(PARAMETERS[name].model_fields) - set(re.findall(r"\w+", listed)) == set()
