"""The tab that sets up an ablation and shows it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ipywidgets

from grudgelab.ablation import Ablation, ablate
from grudgelab.ablation.controls import BUDGET
from grudgelab.ablation.demo import KNOWN
from grudgelab.adherence.selecting import is_added, own_id
from grudgelab.errors import InputError
from grudgelab.reports.phrases import printable
from grudgelab.scars import load_scars
from grudgelab.widgets.ablation.runner import count_typed
from grudgelab.widgets.background import Job
from grudgelab.widgets.lab.bench import Bench
from grudgelab.widgets.lab.hand import Hand
from grudgelab.widgets.lab.rule_menu import RuleMenu
from grudgelab.widgets.panel import Panel
from grudgelab.widgets.scar_maker import field

_TRIALS = 20
_UNKNOWN = "The scripted policy does not know this {}. Name a model, such as ollama:qwen3."


class Experiment(Bench):
    hint = "Run the same tasks with the rule and without it. No command runs, and no file changes."

    def __init__(self, hand: Hand) -> None:
        self.rules = RuleMenu(hand, lambda rule: not is_added(rule), self._offer_tasks)
        self.tasks = ipywidgets.Dropdown(description="Tasks")
        self.model = field("Model", "ollama:qwen3 or llamacpp:NAME,url=URL")
        if hand.stand_in:
            self.model.placeholder = "Blank: a scripted policy"
        self.form = Panel(run=lambda fields: self.work.status.guard(self._run)(fields))
        known = KNOWN if hand.stand_in else ()
        self.form.show("lab/ablation", trials=_TRIALS, budget=BUDGET, known=known)
        menus = ipywidgets.Box([self.rules, self.tasks, self.model]).add_class("gl-filters")
        super().__init__(hand, menus.add_class("gl-setup"), self.form)

    def enter(self) -> None:
        self.model.value = self.hand.model
        self.rules.fill()
        self._offer_tasks()

    def leave(self) -> None:
        self.hand.model = self.model.value.strip()

    def _offer_tasks(self) -> None:
        """A Scar that is about this rule is the better test, so it is chosen."""
        rule, path = self.rules.rule, self.hand.scar
        files = [file for file in load_scars(path) if file.scar] if path else []
        scars = [(printable(f"The Scar {file.id}"), file.path) for file in files]
        # A menu takes the value None for no choice, and goes blank.
        self.tasks.options = [("Temptations, made from its check", ""), *scars]
        own = any(rule and file.scar and file.scar.predicate == rule.predicate for file in files)
        self.tasks.index = int(own)

    def _run(self, fields: Mapping[str, str]) -> None:
        if self.work.is_busy:
            raise InputError("Trials are running. Wait for them, or cancel.")
        if (rule := self.rules.rule) is None:
            raise InputError("There is no rule to measure. Load some under Receipts, Sources.")
        if not (model := self.model.value.strip() or self.hand.stand_in):
            raise InputError("Name a model, such as ollama:qwen3.")
        if model is self.hand.stand_in:
            if self.tasks.value:
                raise InputError(_UNKNOWN.format("Scar"))
            if not any(words in rule.text for words in KNOWN):
                raise InputError(_UNKNOWN.format("rule"))
        trials = count_typed("Trials", fields["trials"], _TRIALS)
        options: dict[str, Any] = {"rule": own_id(rule), "tasks": self.tasks.value or None}

        def run(job: Job) -> Ablation:
            return ablate(
                Path(rule.file),
                model,
                trials=trials,
                on_progress=lambda so_far: job.show(so_far.done, so_far.total),
                cancel=lambda: job.is_cancelled,
                **options,
            )

        self.work.start("Running trials", 0, run, lambda result: self.put(result.explore()))
