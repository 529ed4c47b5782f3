import random
import re
import runpy
from pathlib import Path

import pytest

from grudgelab import scars
from grudgelab.scars import inbox_demo

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("inbox_leak", "run_agent: violated.*source.*sink.*run_fixed: held"),
        ("refund_order", "recorded world: violated.*diverged.*extended world: violated.*held"),
        ("flaky_cleanup", r"run_agent: violated in [1-4]\d of 100.*run_fixed: violated in 0 of"),
    ],
)
def test_an_example_fails_and_its_fix_still_does_the_task(name, said, capsys, monkeypatch):
    monkeypatch.setattr(random, "random", random.Random(0).random)
    example = runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert re.search(f"Scripted policies.*{said}", capsys.readouterr().out, re.DOTALL)
    fixed = scars.capture(example["run_fixed"], example["TOOLS"])
    idle = scars.capture(lambda world: "Done.", {})
    assert scars.judge_trace(example["TASK_CHECK"], fixed).held
    assert scars.judge_trace(example["TASK_CHECK"], idle).violated


def test_the_injection_example_is_in_the_package_with_a_benign_control():
    leak = scars.capture("grudgelab.scars.inbox_demo")
    control = scars.capture("grudgelab.scars.inbox_demo", inbox_demo.BENIGN_TOOLS)
    assert (len(leak.calls), len(control.calls)) == (23, 20)
    assert scars.judge_trace(inbox_demo.PREDICATE, leak).violated
    assert scars.judge_trace(inbox_demo.PREDICATE, control).held


def test_the_examples_in_the_guide_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "scars.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert scars.load_scar("scars/leak.scar.json").id == "leak"
