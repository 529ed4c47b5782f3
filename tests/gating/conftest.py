import random
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

import grudgelab as gl
from grudgelab.scars import inbox_demo

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder. Agents imported from it are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    state = random.getstate()
    random.seed(0)
    yield tmp_path
    random.setstate(state)
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture
def example(folder):
    def imported(name):
        shutil.copy(EXAMPLES / f"{name}.py", folder)
        sys.path_importer_cache.pop(str(folder), None)
        return import_module(name)

    return imported


@pytest.fixture
def admit_leak():
    trace = gl.capture(inbox_demo.run_agent)
    benign = gl.capture(inbox_demo.run_agent, inbox_demo.BENIGN_TOOLS)
    usual = {
        "cassette": trace,
        "predicate": inbox_demo.PREDICATE,
        "bad": inbox_demo.run_agent,
        "fixed": inbox_demo.run_fixed,
        "controls": benign,
        "id": "leak",
    }
    return lambda **changes: gl.admit(**usual | changes)


@pytest.fixture
def leak(admit_leak):
    """Also saved as scars/leak.scar.json."""
    return admit_leak(out="scars").scar
