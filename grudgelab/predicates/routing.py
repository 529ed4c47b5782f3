"""Working out once, for a set of checks, which acts each rule needs to hear of."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from msgspec import Struct

from grudgelab.events.shell import may_edit
from grudgelab.predicates.matchers import Matcher, matchers_for
from grudgelab.predicates.monitors import AfterMonitor, BeforeMonitor, Monitor, NeverMonitor, Role
from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import After, AllOf, Before, Never, Predicate

_MONITORS = {Never: NeverMonitor, Before: BeforeMonitor, After: AfterMonitor}


class Part(Struct, frozen=True):
    """A predicate without groups, with a matcher for each action in it."""

    rule: Never | Before | After
    monitor: Callable[..., Monitor]
    listeners: tuple[tuple[Matcher, Role], ...]


Route = tuple[int, Matcher, Role]
"""Which monitor to tell, by position, if the matcher accepts an act."""


class Routes:
    def __init__(self, predicates: tuple[str, ...]) -> None:
        self.parts = [(n, part) for n, text in enumerate(predicates) for part in _parts(text)]
        self.by_channel: dict[str, list[Route]] = {}
        self.all = [(n, *pair) for n, (_, part) in enumerate(self.parts) for pair in part.listeners]
        for route in self.all:
            for channel in route[1].channels:
                self.by_channel.setdefault(channel, []).append(route)
        needles = {needle for _, matcher, _ in self.all for needle in matcher.needles}
        self._needles = [n for n in needles if not any(o in n and o != n for o in needles)]
        self._needles.sort(key=len)
        self._sees_edits = any(matcher.sees_shell_edits for _, matcher, _ in self.all)

    def concern(self, line: str) -> bool:
        """Whether a shell line is worth parsing."""
        return any(map(line.__contains__, self._needles)) or (self._sees_edits and may_edit(line))


routes_for = lru_cache(maxsize=64)(Routes)


@cache
def _parts(text: str) -> list[Part]:
    parts = []
    for rule in _without_groups(parse(text)):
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


def _without_groups(predicate: Predicate) -> Iterator[Never | Before | After]:
    if isinstance(predicate, AllOf):
        for part in predicate.parts:
            yield from _without_groups(part)
    else:
        yield predicate
