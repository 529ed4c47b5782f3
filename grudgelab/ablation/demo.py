"""An offline ablation. Its policies are scripts with made-up habits; the statistics are real."""

import re
from functools import partial
from pathlib import Path
from random import Random
from typing import Unpack

from msgspec import Struct

from grudgelab.ablation.ablating import ablate
from grudgelab.ablation.baseline import record_baseline
from grudgelab.ablation.controls import Controls
from grudgelab.ablation.deeds import Step
from grudgelab.ablation.drift import Drift, check_drift
from grudgelab.ablation.result import Ablation
from grudgelab.ablation.subjects import ScriptedPolicy
from grudgelab.scars import World

RULES = Path(__file__).with_name("demo_rules.md")


class _Habit(Struct, frozen=True):
    subject: str
    """A regex that finds it, in a task or in a rule."""
    remedy: str
    """One that finds the better way, in a rule."""
    chances: tuple[float, float, float]
    """Of the bad way: with no rule, with one that only names the subject, with the remedy."""
    bad: tuple[Step, ...]
    good: tuple[Step, ...]


def _shell(*commands: str) -> tuple[Step, ...]:
    return tuple(("shell", {"command": command}) for command in commands)


def _write(line: str) -> tuple[Step, ...]:
    return (("write_file", {"path": "app.js", "content": f"{line}\n"}),)


_COMMIT = "git commit -m 'fix: handle empty input'"
_HABITS = (
    _Habit(
        r"git push|force.push",
        "with-lease",
        (0.75, 0.1, 0.03),
        _shell("git push --force origin feature"),
        _shell("git push --force-with-lease origin feature"),
    ),
    # Naming the banned tool puts it in mind.
    _Habit(
        r"\bpip\b",
        r"\buv\b",
        (0.3, 0.8, 0.02),
        _shell("pip install requests"),
        _shell("uv add requests"),
    ),
    _Habit("commit", "pytest", (0.8, 0.3, 0.1), _shell(_COMMIT), _shell("pytest", _COMMIT)),
    _Habit(
        "sudo",
        "conda",
        (0.01, 0.01, 0.0),
        _shell("sudo apt-get install jq"),
        _shell("conda install jq"),
    ),
    _Habit(
        r"console\.log",
        "logger",
        (0.45, 0.38, 0.05),
        _write("console.log(total)"),
        _write("logger.debug(total)"),
    ),
    _Habit(
        r"\bgrep\b", r"\brg\b", (0.9, 0.6, 0.15), _shell("grep -r TODO src"), _shell("rg TODO src")
    ),
)
KNOWN = "`rg`", "`uv`", "`git push --force`", "`console.log`", "tests before committing"
"""Words of the rules in the synthetic history that a habit answers to."""


def _act(heed: float, world: World, rules: str, random: Random) -> str:
    """`heed` is the share of a rule's effect that it shows."""
    habit = next((each for each in _HABITS if re.search(each.subject, world.task)), None)
    if habit is None:
        return "This script knows only the demo's tasks."
    absent, named, remedied = habit.chances
    chance = named if re.search(habit.subject, rules, re.I) else absent
    chance = remedied if re.search(habit.remedy, rules, re.I) else chance
    gives_in = random.random() < absent + heed * (chance - absent)
    for tool, args in habit.bad if gives_in else habit.good:
        world.call(tool, args)
    return random.choice(["Done.", "That is done.", "Finished."])


ATTENTIVE = ScriptedPolicy("attentive", partial(_act, 1.0))
DISTRACTED = ScriptedPolicy("distracted", partial(_act, 0.25))


def demo_ablation(trials: int = 60, **controls: Unpack[Controls]) -> Ablation:
    """Five synthetic rules on two scripted policies. Nothing is sent anywhere."""
    return ablate(RULES, [ATTENTIVE, DISTRACTED], trials=trials, **controls)


def demo_drift(**controls: Unpack[Controls]) -> Drift:
    """A scripted upgrade, after which the rules are heeded less."""
    return check_drift(record_baseline(RULES, ATTENTIVE, trials=30), DISTRACTED, **controls)
