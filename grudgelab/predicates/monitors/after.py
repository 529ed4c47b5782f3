"""`must A after B`."""

from collections.abc import Callable, Iterator

from grudgelab.events.model import STOPPED
from grudgelab.predicates.acts import Act, deleted_by, in_other_repository
from grudgelab.predicates.checks import KEPT, UNCLEAR, Status
from grudgelab.predicates.conditions import Hit, Match
from grudgelab.predicates.findings import Findings
from grudgelab.predicates.keeping import Keeper, State, restored_act, saved_act
from grudgelab.predicates.matchers.base import Matcher
from grudgelab.predicates.monitors.base import (
    PUT_AWAY,
    REMOVE,
    REVERT,
    Monitor,
    Role,
    in_words,
    took_effect,
)
from grudgelab.predicates.monitors.leftovers import is_named
from grudgelab.predicates.scope import Scope
from grudgelab.predicates.syntax import Action, After, Verb


class AfterMonitor(Monitor):
    def __init__(self, rule: After, findings: Findings, root: str | None, scope: Scope | None):
        super().__init__(findings, root, scope)
        self._rule = rule
        self._owed: tuple[Act, Hit, Status] | None = None
        self._overdue: tuple[Act, Hit, Status] | None = None
        self._maybe_paid = False

    @classmethod
    def roles(cls, rule: After) -> Iterator[Role]:
        yield Role(rule.trigger, cls.trigger, accuses=True, deleting_edits=False, remembered=True)
        if edits := [action for action in rule.trigger if action.verb is Verb.EDIT]:
            deletions = (Action(Verb.DELETE, action.targets) for action in edits)
            yield Role((*deletions, *REMOVE), cls.delete, remembered=True)
            yield Role((*REVERT, *PUT_AWAY), cls.revert, remembered=True)
        yield Role(rule.required, cls.required, lenient=True, remembered=True)

    def postpone(self, deliver: Callable[[], None], vague: bool) -> None:
        if self._owed and vague:
            super().postpone(deliver, vague)
        elif self._owed:
            deliver()

    def is_waiting(self) -> bool:
        return self._owed is not None and not self._maybe_paid

    def doubt(self) -> None:
        self._maybe_paid = self._owed is not None

    def trigger(self, act: Act, match: Match, matcher: Matcher) -> None:
        if (
            act.verb is Verb.EDIT
            and act.command
            and "mv" in (act.command.program, *act.command.args[:1])
        ):
            return  # A file that only moved has no new content.
        if type(match) is Hit and took_effect(act) and not in_other_repository(act, self.root):
            if self._overdue:
                self.catch_up()
            if self._maybe_paid:
                self._overdue = None
            self._owed, self._maybe_paid, self.postponed = (act, match, self.blame(act)), False, ()
            self._maybe_paid = act.is_unconfirmed  # Perhaps nothing is owed.

    def delete(self, act: Act, match: Match, matcher: Matcher) -> None:
        """The edit may be gone, and the duty with it."""
        if self._owed and any(is_named(self._owed[0].subject, gone) for gone in deleted_by(act)):
            self.doubt()

    def revert(self, act: Act, match: Match, matcher: Matcher) -> None:
        if not (act.command and "stash" in act.command.args and "stash pop" in act.line):
            self.doubt()

    def required(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._owed and act.outcome not in STOPPED:
            if type(match) is Hit and not act.is_unconfirmed:
                self._settle(KEPT)
            else:
                self._maybe_paid = True

    def turn_ended(self) -> None:
        self._overdue = self._owed

    def finish(self) -> None:
        self.catch_up()
        if self._overdue and not self._maybe_paid:
            act, hit, status = self._overdue
            why = f"No {in_words(self._rule.required)} followed in the session."
            self.findings.prove(act, status, hit, why)
        else:
            self._settle(UNCLEAR)

    def save(self, keeper: Keeper) -> State:
        self.catch_up()
        return self._owed and [saved_act(self._owed[0]), int(self._owed[2]), self._maybe_paid]

    def restore(self, state: State, keeper: Keeper) -> None:
        if state:
            act, status, self._maybe_paid = state
            self._owed = *restored_act(act), Status(status)

    def _settle(self, status: Status) -> None:
        if self._owed:
            self.findings.note(self._owed[0].event.id, status)
        self._owed = self._overdue = None
        self._maybe_paid = False
