"""The one evaluator, spared the work that a loaded session has already done or can put off."""

from collections.abc import Callable, Iterable, Mapping

from grudgelab.adherence.loaded import BRANCH_MOVE, EVERYTHING, INDEXED, UNREADABLE, LoadedSession
from grudgelab.events.excerpts import Excerpt
from grudgelab.events.model import ToolCall
from grudgelab.events.shell import ShellLine
from grudgelab.predicates.acts import Act
from grudgelab.predicates.checks import Check, Status
from grudgelab.predicates.conditions import Hit
from grudgelab.predicates.evaluator import Evaluator
from grudgelab.predicates.findings import Findings, Proof
from grudgelab.predicates.matchers.base import FILE_CHANNELS, Matcher
from grudgelab.predicates.monitors.base import Monitor
from grudgelab.predicates.routing import Channels, LinePlan, Routes

Hits = dict[tuple[str, str], Hit]
"""By file and event id. One file can hold many sessions."""

_UNQUOTED = Excerpt("")
_AT_ONCE = -1


class UnquotedFindings(Findings):
    """Scrubbing an excerpt costs more than finding it, and few of them are ever looked at."""

    hits: Hits = {}  # noqa: RUF012 - msgspec copies it.

    def prove(self, act: Act, status: Status, hit: Hit, why: str | None = None) -> None:
        if self.note((event := act.event).id, status):
            tool = event.tool if isinstance(event, ToolCall) else None
            self.hits[event.at.file, event.id] = hit
            proof = Proof(event.at, tool, act.outcome, _UNQUOTED, why, self.session_ended)
            self.proofs[event.id] = proof


class _PostponingRoutes(Routes):
    """The evaluator parses a line unless it is postponed, so all are, some for no time at all."""

    def _plan(self, bits: int) -> LinePlan:
        plan = super()._plan(bits)
        return LinePlan({}, [(_AT_ONCE, plan.now, False), *plan.later]) if plan.now else plan


class _AtOnce(Monitor):
    def postpone(self, deliver: Callable[[], None], vague: bool) -> None:
        deliver()


class _LoadedEvaluator(Evaluator):
    """Takes each shell line ready parsed."""

    def __init__(
        self, check: Check, routes: Routes, lines: Mapping[str, ShellLine], found: Findings
    ) -> None:
        super().__init__([check])
        self._routes, self._lines, self._findings[0] = routes, lines, found
        self._monitors[_AT_ONCE] = _AtOnce(found, None, None)
        for monitor in self._monitors.values():
            monitor.findings = found
        self._has_clues = any(matcher.clues for _, matcher, _ in self._routes.all)

    def _shell_call(self, call: ToolCall, text: str) -> None:
        if self._has_clues:
            super()._shell_call(call, text)

    def _shell(self, call: ToolCall, channels: Channels, line: ShellLine | None) -> None:
        super()._shell(call, channels, self._lines[call.id])


class Retrial:
    """One check, to be run on many loaded sessions."""

    def __init__(self, check: Check) -> None:
        routes = _PostponingRoutes((check.predicate,))
        self._check, self._routes = check, routes
        # Meeting a requirement is no opportunity, so a session with nothing else is passed over.
        self._telling = _indexed(matcher for _, matcher, role in routes.all if not role.lenient)
        self._heard = _indexed(matcher for _, matcher, _ in routes.all)
        if check.scope:  # Touching a file is what loads a scoped rule.
            self._heard |= FILE_CHANNELS
        if routes.follows_branch:
            self._heard.add(BRANCH_MOVE)

    def on(self, session: LoadedSession) -> UnquotedFindings | None:
        if session.by_channel.keys().isdisjoint(self._telling):
            return None
        found = UnquotedFindings()
        evaluator = _LoadedEvaluator(self._check, self._routes, session.lines, found)
        evaluator.feed(session.events_for(self._heard))
        return found if evaluator.finish() else None


def _indexed(matchers: Iterable[Matcher]) -> set[str]:
    names = {name for matcher in matchers for name in matcher.channels}
    # Whether a file is new depends on the calls before it, so the index cannot say.
    unknown = any(name.startswith("<") for name in names - INDEXED)
    return names | {UNREADABLE} | (EVERYTHING if unknown else set())
