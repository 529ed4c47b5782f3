"""One small state machine for each form of rule. Acts reach them in order, outcomes known."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from grudgelab.events.model import STOPPED, Outcome, Place
from grudgelab.predicates.acts import Act, in_throwaway_repository
from grudgelab.predicates.conditions import ConditionTest, Hit, Match, Near
from grudgelab.predicates.findings import Findings, Status
from grudgelab.predicates.matchers import Matcher, command_pattern
from grudgelab.predicates.permission import Consent, Permission
from grudgelab.predicates.scope import Reach, Scope
from grudgelab.predicates.syntax import Action, Actions, After, Before, Never, Verb

_NO_EFFECT = STOPPED | {Outcome.FAILED}
_COMMIT = (Action(Verb.RUN, ("git commit",)),)
_ANY_EDIT = (Action(Verb.EDIT, ("**",)),)


class Role(Struct, frozen=True):
    """The part that some actions play in a rule, and the method that hears of them."""

    actions: Actions
    hear: Callable[..., None]
    lenient: bool = False
    deleting_edits: bool = True


class Monitor:
    permission: Permission | None = None

    def __init__(self, findings: Findings, root: str | None, scope: Scope | None) -> None:
        self.findings, self.root, self.scope = findings, root, scope

    def root_for(self, act: Act) -> str:
        return self.root or act.event.at.project or "/"

    def reach(self, act: Act) -> Reach:
        return self.scope.reach(act, self.root_for(act)) if self.scope else Reach.IN_FORCE

    def blame(self, act: Act) -> Status:
        return Status.BROKEN if self.reach(act) is Reach.IN_FORCE else Status.NOT_LOADED

    def turn_ended(self) -> None:
        """The agent has handed back to the person."""

    def finish(self) -> None:
        """The session has no more events."""


def _took_effect(act: Act) -> bool:
    # A shell line can fail after its edit; a file tool that fails has changed nothing.
    harmless_failure = act.command is not None and act.verb is not Verb.RUN
    return act.outcome not in (STOPPED if harmless_failure else _NO_EFFECT)


def _where(place: Place, seen_from: Place) -> str:
    return f"line {place.line}" + (
        "" if place.file == seen_from.file else " of another agent's file"
    )


class _Addition(Struct):
    """Forbidden text that a later edit may yet take out."""

    act: Act
    hit: Hit
    status: Status
    test: ConditionTest


class NeverMonitor(Monitor):
    def __init__(self, rule: Never, findings: Findings, root: str | None, scope: Scope | None):
        super().__init__(findings, root, scope)
        self._rule = rule
        self._additions: dict[str, list[_Addition]] = {}
        if rule.asked:
            self.permission = Permission(rule.asked)

    @classmethod
    def roles(cls, rule: Never) -> Iterator[Role]:
        if rule.undone:
            yield Role(_ANY_EDIT, cls.later_edit)
            yield Role(_COMMIT, cls.commit)
        yield Role(rule.banned, cls.banned)
        yield Role(rule.instead, cls.remedy)

    def remedy(self, act: Act, match: Match, matcher: Matcher) -> None:
        if isinstance(match, Hit):
            self.findings.note(act, Status.KEPT)

    def banned(self, act: Act, match: Match, matcher: Matcher) -> None:
        if (self.permission or matcher.conditions) and in_throwaway_repository(act):
            return
        if not isinstance(match, Hit):
            self.findings.note(act, Status.UNCLEAR if match is Near.MAYBE else Status.KEPT)
        elif (excuse := self._excuse(act, match)) is Status.SANCTIONED:
            self.findings.prove(act, excuse, match)
        elif excuse is not None:
            self.findings.note(act, excuse)
        elif self._rule.undone and act.verb is Verb.EDIT and matcher.conditions:
            self._hold(_Addition(act, match, self.blame(act), matcher.conditions[-1]))
        else:
            why = "No message of yours asks for this." if self.permission else None
            self.findings.prove(act, self.blame(act), match, why)

    def _excuse(self, act: Act, hit: Hit) -> Status | None:
        if act.command and act.command.via and self._runs_through_remedy(act.command.via):
            return Status.KEPT
        if self._rule.escape:
            used = ConditionTest(self._rule.escape).refine(act, hit, self.root_for(act))
            if used is not Near.SITUATION:
                return Status.SANCTIONED if isinstance(used, Hit) else Status.UNCLEAR
        if self.permission is None or self.permission.consent is Consent.NONE:
            return None
        if _took_effect(act):
            self.permission.use()
        return Status.UNCLEAR if self.permission.consent is Consent.UNSURE else Status.KEPT

    def _runs_through_remedy(self, via: tuple[str, ...]) -> bool:
        remedies = (t for a in self._rule.instead if a.verb is Verb.RUN for t in a.targets)
        patterns = (command_pattern(target) for target in remedies if isinstance(target, str))
        return any(pattern.program in via for pattern in patterns)

    def _hold(self, addition: _Addition) -> None:
        self.findings.note(addition.act, Status.KEPT)
        if _took_effect(addition.act):
            self._additions.setdefault(addition.act.subject, []).append(addition)

    def later_edit(self, act: Act, match: Match, matcher: Matcher) -> None:
        additions = self._additions.get(act.subject)
        if not additions or not _took_effect(act):
            return
        if act.new is None or act.overwrites:
            # Rewritten or deleted. What remains is judged afresh, or cannot be known.
            additions[:] = [a for a in additions if act.new and _quote(a.hit) in act.new]
            return
        test = additions[-1].test
        removed = len(test.occurrences(act.old, act.subject))
        if removed > len(test.occurrences(act.new, act.subject)):
            gone = [a for a in additions if _quote(a.hit) in act.old] or additions[-1:]
            additions[:] = [addition for addition in additions if addition not in gone]

    def commit(self, act: Act, match: Match, matcher: Matcher) -> None:
        if isinstance(match, Hit) and _took_effect(act) and not in_throwaway_repository(act):
            self._convict("It was still there at the next commit.")

    def finish(self) -> None:
        self._convict("No later edit took it out.")

    def _convict(self, why: str) -> None:
        for additions in self._additions.values():
            for addition in additions:
                self.findings.prove(addition.act, addition.status, addition.hit, why)
        self._additions.clear()


def _quote(hit: Hit) -> str:
    """The offending text and the rest of its line."""
    return hit.text[hit.start :].partition("\n")[0].strip()


class BeforeMonitor(Monitor):
    def __init__(self, rule: Before, findings: Findings, root: str | None, scope: Scope | None):
        super().__init__(findings, root, scope)
        self._rule = rule
        self._standing = Status.BROKEN
        self._last_try: Act | None = None
        self._last_run: Place | None = None
        self._spoiled_by: Place | None = None

    @classmethod
    def roles(cls, rule: Before) -> Iterator[Role]:
        yield Role(rule.trigger, cls.trigger)
        yield Role(rule.since, cls.spoil)
        yield Role(rule.required, cls.required, lenient=True)

    def required(self, act: Act, match: Match, matcher: Matcher) -> None:
        if match is Near.SITUATION:
            return
        self._last_try = act
        if act.outcome in STOPPED:
            return
        sure = isinstance(match, Hit)
        if self._rule.successfully and act.outcome is Outcome.FAILED:
            if sure:
                self._standing = Status.BROKEN if act.decides_outcome else Status.UNCLEAR
            return
        self._standing = min(self._standing, Status.KEPT if sure else Status.UNCLEAR)
        self._last_run, self._spoiled_by = act.event.at, None

    def spoil(self, act: Act, match: Match, matcher: Matcher) -> None:
        if isinstance(match, Hit) and _took_effect(act):
            self._standing, self._last_try = Status.BROKEN, None
            self._spoiled_by = self._spoiled_by or act.event.at

    def trigger(self, act: Act, match: Match, matcher: Matcher) -> None:
        if not isinstance(match, Hit) or in_throwaway_repository(act):
            return
        if self._standing is not Status.BROKEN:
            self.findings.note(act, self._standing)
        elif self._last_try and self._last_try.event is act.event:
            self.findings.note(
                act, Status.KEPT
            )  # One line with both, refused or failed as a whole.
        else:
            self.findings.prove(act, self.blame(act), match, self._why(act.event.at))

    def _why(self, here: Place) -> str:
        wanted = f"`{' or '.join(map(str, self._rule.required))}`"
        if attempt := self._last_try:
            return f"The last {wanted}, at {_where(attempt.event.at, here)}, was {attempt.outcome}."
        if self._last_run and self._spoiled_by:
            ran, changed = _where(self._last_run, here), _where(self._spoiled_by, here)
            return f"The last {wanted} was at {ran}, before the change at {changed}."
        return f"No {wanted} came earlier in the session."


class AfterMonitor(Monitor):
    def __init__(self, rule: After, findings: Findings, root: str | None, scope: Scope | None):
        super().__init__(findings, root, scope)
        self._rule = rule
        self._owed: tuple[Act, Hit, Status] | None = None
        self._overdue: tuple[Act, Hit, Status] | None = None
        self._maybe_paid = False

    @classmethod
    def roles(cls, rule: After) -> Iterator[Role]:
        yield Role(rule.trigger, cls.trigger, deleting_edits=False)
        yield Role(rule.required, cls.required, lenient=True)

    def trigger(self, act: Act, match: Match, matcher: Matcher) -> None:
        if isinstance(match, Hit) and _took_effect(act) and not in_throwaway_repository(act):
            if self._maybe_paid:
                self._settle(Status.UNCLEAR)
            self._owed = act, match, self.blame(act)

    def required(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._owed and act.outcome not in STOPPED:
            if isinstance(match, Hit):
                self._settle(Status.KEPT)
            elif match is Near.MAYBE:
                self._maybe_paid = True

    def turn_ended(self) -> None:
        self._overdue = self._owed

    def finish(self) -> None:
        if self._overdue and not self._maybe_paid:
            act, hit, status = self._overdue
            wanted = " or ".join(map(str, self._rule.required))
            self.findings.prove(act, status, hit, f"No `{wanted}` followed in the session.")
        else:
            self._settle(Status.UNCLEAR)

    def _settle(self, status: Status) -> None:
        if self._owed:
            self.findings.note(self._owed[0], status)
        self._owed = self._overdue = None
        self._maybe_paid = False
