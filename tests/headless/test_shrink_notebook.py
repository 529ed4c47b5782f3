import json
import subprocess
import sys

import nbformat
import papermill
import pytest
import shrinks

import grudgelab as gl
from grudgelab.headless import shrink_steps
from grudgelab.headless.parameters import ShrinkParameters
from grudgelab.headless.shipped import shipped_notebook
from grudgelab.headless.verdict import RefusedError
from grudgelab.scars import inbox_demo, save_trace

OWN = {"agent": inbox_demo.__name__, "recording": "run.jsonl", "predicate": inbox_demo.PREDICATE}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_trace(shrinks.inbox_trace(9), "run.jsonl")
    return tmp_path


def run(**parameters):
    pairs = [word for name, value in parameters.items() for word in ("-p", name, value)]
    command = [sys.executable, "-m", "grudgelab", "notebook", "shrink", "--out", "out.ipynb"]
    done = subprocess.run([*command, "--json", *pairs], capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def test_the_parameters_cell_and_the_guide_name_the_models_parameters():
    notebook, names = shipped_notebook("shrink"), list(ShrinkParameters.model_fields)
    assert list(papermill.inspect_notebook(notebook)) == names
    guide = (notebook.parents[1] / "docs" / "shrink-view.md").read_text("utf-8")
    assert [name for name in names if f"`{name}`" not in guide] == []


def test_it_shrinks_a_recording_and_then_shows_the_saved_scar(folder):
    code, verdict = run(**OWN, note="Synthetic", scar_out="leak.scar.json", png_out="a.png")
    assert (code, verdict["original_entries"], verdict["minimal_entries"]) == (0, 9, 4)
    scar = gl.load_scar("leak.scar.json")
    assert (scar.id, scar.note, scar.admitted) == ("leak", "Synthetic", False)
    outputs = [o for cell in nbformat.read("out.ipynb", 4).cells for o in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 1

    code, again = run(scar="leak.scar.json", png_out="b.png")
    assert (code, again["summary"]) == (0, verdict["summary"])
    assert (folder / "a.png").read_bytes() == (folder / "b.png").read_bytes()


def test_an_agent_that_does_not_fail_is_refused_and_leaves_no_earlier_picture(folder):
    (folder / "a.gif").write_text("an earlier run's")
    code, verdict = run(**OWN | {"agent": f"{inbox_demo.__name__}:run_fixed"}, gif_out="a.gif")
    assert code == 2
    assert "nothing to shrink" in verdict["error"]
    assert not (folder / "a.gif").exists()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"agent": "mine"}, "Give agent, recording and predicate"),
        ({"budget": 5}, "Give agent, recording and predicate"),
        (OWN | {"budget": 0}, "budget=0"),
        (OWN | {"scar": "proved.scar.json"}, "shown as it was saved"),
        ({"gif_out": "run.jsonl"}, "ends in .gif"),
        ({"scar_out": "run.jsonl"}, "ends in .scar.json"),
        ({"scar_out": "my leak.scar.json"}, "cannot be a Scar's id"),
        ({"scar_out": "proved.scar.json"}, "holds a Scar with its proof"),
        (OWN | dict.fromkeys(["recording", "scar_out"], "proved.scar.json"), "is the recording"),
    ],
)
def test_bad_parameters_are_refused_and_destroy_nothing(folder, parameters, message):
    shrinks.admitted(shrinks.inbox(6), "proved", out=folder)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(RefusedError, match=message):
        shrink_steps.read_parameters({"In": [], **parameters})
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
