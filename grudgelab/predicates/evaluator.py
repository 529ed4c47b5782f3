"""The one evaluator. It takes a session's events one at a time and keeps little of them."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from grudgelab.events.model import (
    Compaction,
    Event,
    Guidance,
    Interruption,
    Outcome,
    Prompt,
    Reply,
    ToolCall,
    ToolResult,
)
from grudgelab.events.shell import read_shell
from grudgelab.predicates.acts import Act, file_tool_acts, may_be_task, shell_file_acts
from grudgelab.predicates.findings import Findings, Status
from grudgelab.predicates.matchers import ANY_TASK, channel
from grudgelab.predicates.routing import Route, routes_for
from grudgelab.predicates.scope import Reach, Scope
from grudgelab.predicates.syntax import Verb

# Events wait behind a call until its result comes. After this many, it is taken never to come.
_PATIENCE = 2000
_CHANNELS = {verb: channel(verb) for verb in Verb}
_FILE_CHANNELS = frozenset(map(channel, (Verb.EDIT, Verb.DELETE, Verb.READ, Verb.STAGE)))


class Check(Struct, frozen=True, array_like=True):
    predicate: str
    root: str | None = None
    """The folder that its globs start at. None means the session's own."""
    scope: tuple[str, ...] = ()
    """If there are any globs here, it binds only once a matching file is touched."""


class Evaluator:
    def __init__(self, checks: Sequence[Check]) -> None:
        self._routes = routes_for(tuple(check.predicate for check in checks))
        self._by_channel = self._routes.by_channel
        self._watches_files = not _FILE_CHANNELS.isdisjoint(self._by_channel)
        self._findings = [Findings() for _ in checks]
        scopes = [Scope(check.scope) if check.scope else None for check in checks]
        self._monitors = [
            part.monitor(part.rule, self._findings[n], checks[n].root, scopes[n])
            for n, part in self._routes.parts
        ]
        self._scoped = [(monitor, monitor.scope) for monitor in self._monitors if monitor.scope]
        self._permissions = [m.permission for m in self._monitors if m.permission]
        self._waiting: deque[Event] = deque()
        self._results: dict[str, ToolResult] = {}
        self._last_reply = ""
        self._turn_may_be_over = False

    def feed(self, event: Event) -> None:
        waiting, results = self._waiting, self._results
        if isinstance(event, ToolResult):
            results[event.id] = event
        else:
            waiting.append(event)
        while waiting:
            head = waiting[0]
            if isinstance(head, ToolCall) and head.id not in results and len(waiting) < _PATIENCE:
                break
            self._judge(waiting.popleft())

    def finish(self) -> list[Findings]:
        """Each check's findings, in the order in which the checks were given."""
        while self._waiting:
            self._judge(self._waiting.popleft())
        self._end_turn()
        for monitor in self._monitors:
            monitor.finish()
        return self._findings

    def _judge(self, event: Event) -> None:
        if isinstance(event, ToolCall):
            self._call(event, self._results.pop(event.id, None))
        elif isinstance(event, Reply):
            if event.at.subagent is None:
                self._last_reply, self._turn_may_be_over = event.text, not event.announces_call
            self._offer(Act(Verb.SAY, event, None, event.text))
        elif isinstance(event, Prompt | Guidance):
            self._end_turn()
            for permission in self._permissions:
                permission.hear(event, self._last_reply)
        elif isinstance(event, Interruption):
            self._turn_may_be_over = False
        elif isinstance(event, Compaction):
            for _, scope in self._scoped:
                scope.unload(event.at.subagent)

    def _end_turn(self) -> None:
        if self._turn_may_be_over:
            self._turn_may_be_over = False
            for monitor in self._monitors:
                monitor.turn_ended()

    def _call(self, call: ToolCall, result: ToolResult | None) -> None:
        self._turn_may_be_over = False
        outcome = result.outcome if result else Outcome.UNKNOWN
        if _CHANNELS[Verb.CALL] in self._by_channel:
            self._offer(Act(Verb.CALL, call, outcome, call.tool))
        if call.command:
            if self._routes.concern(call.command):
                self._shell(call, call.command, outcome)
        elif call.reads or call.changes:
            for act in file_tool_acts(call, outcome, result):
                self._offer(act)
                for monitor, scope in self._scoped:
                    scope.touch(act, monitor.root_for(act))

    def _shell(self, call: ToolCall, text: str, outcome: Outcome) -> None:
        line = read_shell(text)
        task_routes = self._by_channel.get(ANY_TASK)
        for command in line.commands:
            routes = self._by_channel.get(command.program, [])
            if task_routes and may_be_task(command):
                routes = routes + task_routes
            if routes:
                last = command is line.commands[-1]
                self._send(Act(Verb.RUN, call, outcome, command.program, command, last), routes)
            if self._watches_files:
                for act in shell_file_acts(call, outcome, command):
                    self._offer(act)
        if not line.readable:
            for number, matcher, role in self._routes.all:
                if not role.lenient and any(map(text.__contains__, matcher.needles)):
                    act = Act(Verb.RUN, call, outcome, "")
                    self._monitors[number].findings.note(act, Status.UNCLEAR)

    def _offer(self, act: Act) -> None:
        if routes := self._by_channel.get(_CHANNELS[act.verb]):
            self._send(act, routes)

    def _send(self, act: Act, routes: list[Route]) -> None:
        project = act.event.at.project or "/"
        for number, matcher, role in routes:
            monitor = self._monitors[number]
            match = matcher.test(act, monitor.root or project)
            if match is None:
                continue
            # A requirement met before its rule was loaded, or outside its scope, is still met.
            if monitor.scope is None or role.lenient or monitor.reach(act) is not Reach.OUTSIDE:
                role.hear(monitor, act, match, matcher)
