"""Working out once, for a set of checks, which acts each rule needs to hear of."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from grudgelab.events.basics import Struct
from grudgelab.predicates.matchers import matchers_for
from grudgelab.predicates.matchers.base import Matcher
from grudgelab.predicates.monitors.after import AfterMonitor
from grudgelab.predicates.monitors.base import Monitor, Role
from grudgelab.predicates.monitors.before import BeforeMonitor
from grudgelab.predicates.monitors.flow import FlowMonitor
from grudgelab.predicates.monitors.groups import GroupMonitor, members
from grudgelab.predicates.monitors.never import NeverMonitor
from grudgelab.predicates.monitors.whole_run import FinishMonitor, MustMonitor
from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import (
    After,
    AnyOf,
    Before,
    Demand,
    Finish,
    Flow,
    Must,
    Never,
    Not,
    Verb,
    demands,
)

_MONITORS = {
    Never: NeverMonitor,
    Before: BeforeMonitor,
    After: AfterMonitor,
    Must: MustMonitor,
    Finish: FinishMonitor,
    Flow: FlowMonitor,
    AnyOf: GroupMonitor,
    Not: GroupMonitor,
}
_REMEMBERED = 4096


class Part(Struct, frozen=True):
    """One demand of a predicate, with a matcher for each action in it."""

    rule: Demand
    monitor: Callable[..., Monitor]
    listeners: tuple[tuple[Matcher, Role], ...]


Route = tuple[int, Matcher, Role]
"""Which monitor to tell, by position, if the matcher accepts an act."""
Channels = dict[str, list[Route]]
Test = Callable[[str], object]


class LinePlan(Struct, frozen=True):
    now: Channels
    later: list[tuple[int, Channels, bool]]
    """For monitors that the line can only satisfy. They have it parsed if that comes to matter.

    With each, whether the line is vague: at most it may meet the requirement.
    """


class Routes:
    def __init__(self, predicates: tuple[str, ...]) -> None:
        self.parts = [(n, part) for n, text in enumerate(predicates) for part in _parts(text)]
        self.all = [(n, *pair) for n, (_, p) in enumerate(self.parts) for pair in p.listeners]
        self.channels = _by_channel(self.all)
        self.asking = [n for n, (_, p) in enumerate(self.parts) if _has_permission(p.rule)]
        self.groups = [n for n, (_, p) in enumerate(self.parts) if p.monitor is GroupMonitor]
        fields = {test.field for _, matcher, _ in self.all for test in matcher.action.conditions}
        self.follows_branch = "branch" in fields
        asked = {matcher.action.verb for n, matcher, _ in self.all if n in self.asking}
        self.minds_own_files = "existing" in fields or not asked.isdisjoint(
            (Verb.EDIT, Verb.DELETE)
        )
        clues = (clue for _, matcher, _ in self.all for clue in matcher.clues)
        self._telling = frozenset(word for clue in clues for group in clue.groups for word in group)
        self._suggested = lru_cache(_REMEMBERED)(self._suggested_by)
        self._chosen = lru_cache(_REMEMBERED)(self._plan)

    def for_line(self, line: str, words: list[bytes]) -> LinePlan:
        """The routes that a shell line could concern.

        No others get its acts, so that a rule's result never depends on which rules run with it.
        """
        sure, doubtful = self._suggested(self._telling.intersection(words))
        for test, routes in doubtful:
            if test(line):
                sure |= routes
        return self._chosen(sure)

    def _suggested_by(self, words: frozenset[bytes]) -> tuple[int, list[tuple[Test, int]]]:
        """Sets of routes, as bits: those that the words settle, and those that need a test."""
        found: dict[Test | None, int] = {}
        for position, (_, matcher, _) in enumerate(self.all):
            for clue in matcher.clues:
                if not any(map(words.isdisjoint, clue.groups)):
                    found[clue.test] = found.get(clue.test, 0) | 1 << position
        sure = found.get(None, 0)
        return sure, [(test, routes) for test, routes in found.items() if test and routes & ~sure]

    def _plan(self, bits: int) -> LinePlan:
        routes = [route for n, route in enumerate(self.all) if bits >> n & 1]
        eager = {number for number, _, role in routes if not role.lenient}
        patient = {number for number, _, _ in routes} - eager
        own = {number: [route for route in routes if route[0] == number] for number in patient}
        later = [(n, _by_channel(rs), all(r[1].is_vague for r in rs)) for n, rs in own.items()]
        now = _by_channel(route for route in routes if route[0] in eager)
        return LinePlan(now, later)


routes_for = lru_cache(maxsize=64)(Routes)


@cache
def reads_results(predicate: str) -> bool:
    """Whether it can be settled only with the tools' output, which is slow to read."""
    return any(isinstance(member, Flow) for member in members(parse(predicate)))


def _has_permission(rule: Demand) -> bool:
    return isinstance(rule, Never) and bool(rule.asked)


def _by_channel(routes: Iterable[Route]) -> Channels:
    channels: Channels = {}
    for route in routes:
        for channel in route[1].channels:
            channels.setdefault(channel, []).append(route)
    return channels


@cache
def _parts(text: str) -> list[Part]:
    parts = []
    for rule in demands(parse(text)):
        monitor = _MONITORS[type(rule)]
        listeners = tuple(
            (matcher, role)
            for role in monitor.roles(rule)  # type: ignore[attr-defined]
            for action in role.actions
            for matcher in matchers_for(
                action, lenient=role.lenient, deleting_edits=role.deleting_edits
            )
        )
        parts.append(Part(rule, monitor, listeners))
    return parts
