"""What is put to the test: a model, or a script that stands in for one."""

import copy
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from grudgelab.ablation.journal import Page
from grudgelab.ablation.tasks import Task
from grudgelab.errors import InputError
from grudgelab.models import Model, ModelError
from grudgelab.models.connecting import PROVIDERS
from grudgelab.models.failures import BudgetSpentError
from grudgelab.models.model import Budget
from grudgelab.policies import Policy
from grudgelab.policies.naming import policy, settings_in
from grudgelab.scars import Agent, Limits, Replay, World, replay

TEMPERATURE = 0.7

# Each call has its own timeout, and a slow server's queue must not end a trial.
_LIMITS = Limits(seconds=24 * 3600)


@dataclass(frozen=True)
class ScriptedPolicy:
    """A function in a model's place. Results say that it is scripted, and no evidence about models.

    `act(world, rules, random)` is given the rules as text, and a generator seeded for the trial.
    """

    name: str
    act: Callable[[World, str, Random], Any]


ModelLike = str | Model | Policy | ScriptedPolicy
Models = ModelLike | Iterable[ModelLike]


class _Within(Budget):
    """A call is paid for from an experiment's budget and from the model's own."""

    def __init__(self, *budgets: Budget) -> None:
        super().__init__(0)
        self._budgets = budgets

    def take(self) -> bool:
        return self._tightest.spent < self._tightest.limit and all(b.take() for b in self._budgets)

    @property
    def error(self) -> BudgetSpentError:
        return self._tightest.error

    @property
    def _tightest(self) -> Budget:
        return min(self._budgets, key=lambda budget: budget.limit - budget.spent)


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    policy: Policy | ScriptedPolicy

    @property
    def scripted(self) -> bool:
        return isinstance(self.policy, ScriptedPolicy)

    @property
    def takes_seed(self) -> bool:
        return isinstance(self.policy, ScriptedPolicy) or self.policy.takes_seed

    @property
    def temperature(self) -> float | None:
        return None if isinstance(self.policy, ScriptedPolicy) else self.policy.temperature

    @property
    def workers(self) -> int:
        return 1 if isinstance(self.policy, ScriptedPolicy) else self.policy.model.workers

    @property
    def identity(self) -> list[object]:
        """What its replies depend on, apart from what it is asked."""
        given = self.policy
        if isinstance(given, ScriptedPolicy):
            return [self.name]
        return [self.name, given.model.provider.destination]

    def play(
        self, rules: str, task: Task, seed: int, budget: Budget, page: Page | None
    ) -> tuple[Replay, ModelError | None]:
        """`page` is None for a script, which costs nothing to run again."""
        given = self.policy
        if isinstance(given, ScriptedPolicy):
            agent = Agent(given.name, lambda world: given.act(world, rules, Random(seed)))
            return replay(agent, task.cassette), None
        assert page is not None
        model = copy.copy(given.model)
        model.budget = _Within(budget, given.model.budget)
        player = given.relayed(page.answer, model=model, instructions=rules, seed=seed)
        return replay(player.as_agent(), task.cassette, limits=_LIMITS), player.last_error


def as_subjects(models: Models | None, temperature: float | None) -> tuple[Subject, ...]:
    several = isinstance(models, Iterable) and not isinstance(models, str)
    given: list[Any] = list(models) if several else [models]  # type: ignore[arg-type]
    if not given or given == [None]:
        raise InputError("Name a model, such as ollama:llama3. Nothing is sent without one.")
    subjects = tuple(_subject(each, temperature) for each in given)
    names = [subject.name for subject in subjects]
    return tuple(
        Subject(f"{each.name} #{names[: at + 1].count(each.name)}", each.policy)
        if each.name in names[:at]
        else each
        for at, each in enumerate(subjects)
    )


def one_subject(model: ModelLike | None, temperature: float | None) -> Subject:
    first, *others = as_subjects(model, temperature)
    if others:
        raise InputError("Give one model. Only an ablation takes several.")
    return first


def named_policy(name: str, url: str | None = None) -> Policy:
    """A model with no provider before it is Ollama's. The experiment's budget is the only one."""
    settings: dict[str, Any] = {"budget": sys.maxsize, "url": url, **settings_in(name)}
    model = settings.pop("model", "")
    is_bare = model and model.partition(":")[0] not in PROVIDERS
    return policy(f"ollama:{model}" if is_bare else model, **settings)


def _subject(given: object, temperature: float | None) -> Subject:
    if isinstance(given, ScriptedPolicy):
        return Subject(f"{given.name} (scripted)", given)
    if isinstance(given, str):
        given = named_policy(given)
    elif isinstance(given, Model):
        given = policy(given)
    if not isinstance(given, Policy):
        raise InputError(
            f"A {type(given).__name__} is no model. Give a name, gl.connect(...), gl.policy(...) "
            "or a ScriptedPolicy."
        )
    if given.instructions:
        raise InputError(f"{given.name}: has rules of its own. An experiment supplies them.")
    if temperature is None:
        # A server's own default may be 0, which would pass one run off as many.
        temperature = TEMPERATURE if given.temperature is None else given.temperature
    return Subject(given.model.name, given.varied(temperature=temperature))
