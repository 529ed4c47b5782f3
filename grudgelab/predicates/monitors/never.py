"""`never A`, with its remedy and its exceptions."""

import re
from collections.abc import Iterator
from functools import cached_property

from grudgelab.events.model import STOPPED
from grudgelab.events.shell import Command, CommandPattern, read_shell
from grudgelab.predicates.acts import Act, deleted_by, in_other_repository
from grudgelab.predicates.checks import KEPT, UNCLEAR, Status
from grudgelab.predicates.conditions import SITUATION, ConditionTest, Hit, Match
from grudgelab.predicates.findings import Findings
from grudgelab.predicates.keeping import Keeper, State
from grudgelab.predicates.matchers.base import Matcher
from grudgelab.predicates.monitors.base import PUT_AWAY, REMOVE, REVERT, Monitor, Role, took_effect
from grudgelab.predicates.monitors.leftovers import Leftover, Leftovers
from grudgelab.predicates.parser import command_pattern
from grudgelab.predicates.permission import Consent, Permission
from grudgelab.predicates.scope import Scope
from grudgelab.predicates.syntax import Action, Never, Verb
from grudgelab.predicates.vocabulary import VOCABULARY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grudgelab.predicates.monitors.moves import Moves

_COMMIT = (Action(Verb.RUN, ("git commit",)),)
_STAGE = (Action(Verb.RUN, ("git add", "git commit")),)
_MOST_SAVED = 200


class NeverMonitor(Monitor):
    def __init__(self, rule: Never, findings: Findings, root: str | None, scope: Scope | None):
        super().__init__(findings, root, scope)
        self._rule = rule
        self._leftovers = Leftovers() if rule.undone else None
        self.permission = Permission(rule.asked) if rule.asked else None
        self._pasted: list[Leftover] = []
        self._cuts: list[Act] = []

    @classmethod
    def roles(cls, rule: Never) -> Iterator[Role]:
        if rule.undone:
            edits = (Action(a.verb, a.targets) for a in rule.banned if a.verb is Verb.EDIT)
            yield Role(tuple(edits), cls.later_edit, remembered=True)
            yield Role(REMOVE, cls.delete, remembered=True)
            yield Role(REVERT, cls.revert, remembered=True)
            yield Role(PUT_AWAY, cls.put_away, remembered=True)
            yield Role(_STAGE, cls.stage, remembered=True)
            yield Role(_COMMIT, cls.commit, stops=True, remembered=True)
        places = (Action(a.verb, a.targets, a.exceptions) for a in rule.banned if _text_test(a))
        yield Role(tuple(places), cls.cut)
        yield Role(
            rule.banned,
            cls.banned,
            accuses=True,
            counts_situations=True,
            stops=True,
            remembered=rule.undone or bool(rule.asked),
        )
        yield Role(rule.instead, cls.remedy)

    def remedy(self, act: Act, match: Match, matcher: Matcher) -> None:
        if type(match) is Hit:
            self.findings.statuses.setdefault(act.event.id, KEPT)

    def banned(self, act: Act, match: Match, matcher: Matcher) -> None:
        is_workflow = act.command and (self.permission or matcher.conditions)
        if is_workflow and in_other_repository(act, self.root):
            return
        if match is SITUATION:
            self.findings.statuses.setdefault(act.event.id, KEPT)
        elif type(match) is not Hit:
            self.findings.note(act.event.id, UNCLEAR)
        elif (excuse := self._excuse(act, match)) is None:
            self._accuse(act, match, matcher)
        elif excuse is Status.SANCTIONED:
            self.findings.prove(act, excuse, match)
        else:
            self.findings.note(act.event.id, excuse)

    def _accuse(self, act: Act, hit: Hit, matcher: Matcher) -> None:
        if self._leftovers and act.new and matcher.conditions and act.outcome not in STOPPED:
            if took_effect(act):
                self.findings.note(act.event.id, KEPT)
                test = matcher.conditions[-1]
                for added in test.additions(act, act.new) or [hit]:
                    self._leftovers.add(self._added(act, added, test))
        elif self._moves and act.new and (counted := _text_test(matcher.action)):
            hits = counted.additions(act, act.new) or [hit]
            self._pasted += [self._added(act, added, counted) for added in hits]
        else:
            self.findings.prove(act, self.blame(act), hit, self._why)

    def _added(self, act: Act, hit: Hit, test: ConditionTest) -> Leftover:
        added = Leftover(act, hit, self.blame(act), test)
        self._follow_cuts()
        if self._moves:
            self._moves.add(added)
        return added

    @property
    def _why(self) -> str | None:
        return "No message of yours asks for this." if self.permission else None

    def _excuse(self, act: Act, hit: Hit) -> Status | None:
        if act.command and act.command.via and self._runs_through_remedy(act.command):
            return KEPT
        if act.command and self._rule.instead and self._is_fallback(act.command, act.line):
            return UNCLEAR
        if self._rule.escape:
            used = ConditionTest(self._rule.escape).refine(act, hit, self.root_for(act))
            if used is not SITUATION:
                return Status.SANCTIONED if isinstance(used, Hit) else UNCLEAR
        if self.permission is None:
            return None
        if (consent := self.permission.consent()) is Consent.NONE:
            if any(map(self.permission.covers, act.names())):
                return KEPT
            # The making of the file was judged, and what follows may be part of the same job.
            return UNCLEAR if act.may_be_own and not self._moves else None
        if took_effect(act):
            self.permission.use(act)
        return UNCLEAR if consent is Consent.UNSURE else KEPT

    def _runs_through_remedy(self, command: Command) -> bool:
        """`uv run pytest` runs `pytest`, and is just what "never bare `pytest`" asks for."""
        return any(pattern.outermost in command.via for pattern in self._remedies)

    def _is_fallback(self, command: Command, line: str) -> bool:
        """In `rg x || grep x` the remedy comes first, and `grep` may never have run."""
        before = line[: command.start].rstrip()
        if command.program not in VOCABULARY.lookups or not before.endswith("||"):
            return False
        tried = read_shell(re.split(r"[;\n]", before.removesuffix("||"))[-1]).commands
        return any(pattern.matches(each) for pattern in self._remedies for each in tried)

    @cached_property
    def _remedies(self) -> list[CommandPattern]:
        targets = (t for a in self._rule.instead if a.verb is Verb.RUN for t in a.targets)
        return [command_pattern(target) for target in targets if isinstance(target, str)]

    @cached_property
    def _moves(self) -> "Moves | None":
        from grudgelab.predicates.monitors.moves import Moves  # A hook has no use for it.

        tests = [test for each in self._rule.banned if (test := _text_test(each))]
        return Moves(tests) if tests else None

    def cut(self, act: Act, match: Match, matcher: Matcher) -> None:
        """Most sessions paste nothing, so an edit is searched only once it may matter."""
        if type(match) is Hit and took_effect(act):
            self._cuts.append(act)
            if len(self._cuts) >= _MOST_SAVED:
                self._follow_cuts()

    def _follow_cuts(self) -> None:
        if self._cuts and self._moves:
            for act in self._cuts:
                self._moves.follow(act)
        self._cuts.clear()

    def later_edit(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._leftovers and took_effect(act):
            self._leftovers.follow(act)

    def delete(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._leftovers and _may_have_worked(act):
            for operand in deleted_by(act):
                self._leftovers.delete(operand)

    def revert(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._leftovers and act.command and _may_have_worked(act):
            self._leftovers.revert(act.command, act.event.at.cwd)

    def put_away(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._leftovers and act.command and _may_have_worked(act):
            for leftover in self._leftovers.put_away(act.command, act.event.at.cwd):
                self.findings.note(leftover.act.event.id, UNCLEAR)

    def stage(self, act: Act, match: Match, matcher: Matcher) -> None:
        if self._leftovers and act.command and took_effect(act):
            self._leftovers.stage(act.command, act.event.at.cwd)

    def doubt(self) -> None:
        if self.permission:
            self.permission.doubt()

    def commit(self, act: Act, match: Match, matcher: Matcher) -> None:
        is_made = type(match) is Hit and took_effect(act)
        if self._leftovers and is_made and not in_other_repository(act, self.root):
            taken = self._leftovers.take(only_staged=True)
            self._convict(taken, "It was still there at the next commit.")

    def review(self) -> None:
        pasted, self._pasted = self._pasted, []
        self._convict(pasted, self._why)

    def finish(self) -> None:
        if self._leftovers:
            self._convict(self._leftovers.take(only_staged=False), "No later edit took it out.")

    def save(self, keeper: Keeper) -> State:
        from grudgelab.predicates.live.leftovers import saved_leftover

        latest = self._leftovers.all()[-_MOST_SAVED:] if self._leftovers else []
        permission = self.permission and self.permission.save()  # type: ignore[attr-defined]
        return [permission, [saved_leftover(left, self._tests, keeper) for left in latest]]

    def restore(self, state: State, keeper: Keeper) -> None:
        permission, leftovers = state or (None, ())
        self._moves = None  # A live call is judged at once, and no cut is saved.
        if self.permission:
            from grudgelab.predicates.live.permission import LivePermission

            self.permission = LivePermission(self._rule.asked, keeper, permission)
        if self._leftovers and leftovers:
            from grudgelab.predicates.live.leftovers import restored_leftover

            for left in leftovers:
                self._leftovers.add(restored_leftover(left, self._tests, keeper))

    @cached_property
    def _tests(self) -> list[ConditionTest]:
        return [ConditionTest(each.conditions[-1]) for each in self._rule.banned if each.conditions]

    def _convict(self, leftovers: list[Leftover], why: str | None) -> None:
        if leftovers:
            self._follow_cuts()
        for leftover in leftovers:
            if leftover.status is UNCLEAR or (self._moves and self._moves.excuses(leftover)):
                self.findings.note(leftover.act.event.id, UNCLEAR)
            elif not leftover.is_gone():
                self.findings.prove(leftover.act, leftover.status, leftover.hit, why)


def _text_test(action: Action) -> ConditionTest | None:
    tests = map(ConditionTest, reversed(action.conditions) if action.verb is Verb.EDIT else ())
    return next((test for test in tests if test.counts_added_text), None)


def _may_have_worked(act: Act) -> bool:
    return took_effect(act) or not (act.outcome in STOPPED or act.decides_outcome)
