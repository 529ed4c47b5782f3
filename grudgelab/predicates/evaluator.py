"""The one evaluator. It takes a session's events as they come and keeps little of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

from grudgelab.events.model import (
    Compaction,
    Ending,
    Event,
    Gap,
    Guidance,
    Interruption,
    Outcome,
    Prompt,
    Reply,
    ToolCall,
    UserCommand,
)
from grudgelab.events.shell import ShellLine, read_shell
from grudgelab.events.tools import OUTSIDE_TOOLS
from grudgelab.events.words import words_in
from grudgelab.predicates.acts import Act, creation, file_tool_acts, shell_file_acts
from grudgelab.predicates.branches import Branches
from grudgelab.predicates.checks import KEPT, UNCLEAR, Check, Footprint
from grudgelab.predicates.conditions import SITUATION
from grudgelab.predicates.findings import Findings, HeldFindings
from grudgelab.predicates.matchers.base import (
    ANY_TASK,
    ANY_TOOL,
    FILE_CHANNELS,
    READING_CHANNELS,
    channel,
)
from grudgelab.predicates.matchers.tasks import may_be_task
from grudgelab.predicates.monitors.base import Monitor
from grudgelab.predicates.monitors.groups import GroupMonitor
from grudgelab.predicates.routing import Channels, Route, routes_for
from grudgelab.predicates.scope import Reach, Scope
from grudgelab.predicates.syntax import Verb

_CHANNELS = {verb: channel(verb) for verb in Verb}
_SAY, _RUN, _CALL = Verb.SAY, Verb.RUN, Verb.CALL
# Words of the commands that write a migration for the agent to fill in.
_GENERATING = frozenset(b"codegen generate makemigrations migration revision".split())


class Evaluator:
    def __init__(self, checks: Sequence[Check], findings: type[Findings] = Findings) -> None:
        self.touched: set[str] = set()
        """The paths that file tools have read or changed."""
        self._routes = routes_for(tuple([check.predicate for check in checks]))
        self._channels, parts = self._routes.channels, self._routes.parts
        self._roots = [checks[n].root for n, _ in parts]
        self._scopes = {n: Scope(check.scope) for n, check in enumerate(checks) if check.scope}
        self._findings: defaultdict[int, Findings] = defaultdict(findings)
        # Most rules never come up in a session, so a monitor is made when it is first needed.
        self._monitors: dict[int, Monitor] = {}
        self._scoped = [
            (self._monitor(number), self._scopes[n])
            for number, (n, _) in enumerate(parts if self._scopes else ())
            if n in self._scopes
        ]
        self._permissions = [p for n in self._routes.asking if (p := self._monitor(n).permission)]
        # The parts of an `any_of` or a `not` are judged apart, as checks of their own.
        self._groups = [
            (group, Evaluator(group.checks(checks[parts[number][0]]), HeldFindings))
            for number in self._routes.groups
            if isinstance(group := self._monitor(number), GroupMonitor)
        ]
        self._branches = Branches() if self._routes.follows_branch else None
        self._read_shell: Callable[[str], ShellLine] = read_shell
        self._verbs: set[Verb] = set()
        self._words: set[bytes] = set()
        self._written_unseen: set[str] = set()
        self._made: set[str] = set()
        self._last_reply = ""
        self._turn_may_be_over = False

    def feed(self, events: Iterable[Event]) -> None:
        """Take the session's next events, in batches of any size."""
        if self._groups:
            events = list(events)
            for _, inner in self._groups:
                inner.feed(events)
        say_routes = self._channels.get(_CHANNELS[_SAY])
        call_routes = self._channels.get(_CHANNELS[_CALL])
        for event in events:
            # `isinstance` is slow to say no.
            if type(event) is Reply:
                self._verbs.add(_SAY)
                if event.at.subagent is None:
                    self._last_reply, self._turn_may_be_over = event.text, not event.announces_call
                if say_routes:
                    self._send(Act(_SAY, event, None, event.text), say_routes)
            elif isinstance(event, ToolCall):
                self._turn_may_be_over = False
                self._verbs.add(_CALL)
                if call_routes:
                    self._send(Act(_CALL, event, event.result.outcome, event.tool), call_routes)
                if event.command:
                    self._shell_call(event, event.command)
                if event.reads or event.changes or event.deletes:
                    self._file_call(event)
                elif not event.command and event.tool.startswith(OUTSIDE_TOOLS):
                    act = Act(_CALL, event, event.result.outcome, event.tool.rpartition("__")[2])
                    self._send(act, self._channels.get(ANY_TOOL, ()))
            else:
                self._follow_conversation(event)

    def footprint(self) -> Footprint:
        from grudgelab.predicates.footprints import footprint  # A hook has no use for it.

        return footprint(self._verbs, self._words)

    def finish(self) -> dict[int, Findings]:
        """The findings of each check that came up, by its position among the checks."""
        self._end_turn()
        for group, inner in self._groups:
            group.take(inner.finish())
        for number in sorted(self._monitors):
            self._monitors[number].review()
        for number in sorted(self._monitors):
            self._monitors[number].findings.session_ended = True
            self._monitors[number].finish()
        return {n: found for n, found in self._findings.items() if found.statuses}

    def _monitor(self, number: int) -> Monitor:
        if number not in self._monitors:
            n, part = self._routes.parts[number]
            root, scope = self._roots[number], self._scopes.get(n)
            self._monitors[number] = part.monitor(part.rule, self._findings[n], root, scope)
        return self._monitors[number]

    def _end_turn(self) -> None:
        if self._turn_may_be_over:
            self._turn_may_be_over = False
            for monitor in self._monitors.values():
                monitor.turn_ended()

    def _follow_conversation(self, event: Event) -> None:
        if isinstance(event, (Prompt, Guidance)):
            self._end_turn()
            for permission in self._permissions:
                permission.hear(event, self._last_reply)
        elif isinstance(event, Interruption):
            self._turn_may_be_over = False
        elif isinstance(event, Compaction):
            for _, scope in self._scoped:
                scope.unload(event.at.subagent)
            if not self._verbs:  # What the summary stands for is not in this file.
                self._doubt(range(len(self._roots)))
        elif isinstance(event, Gap):
            self._doubt(range(len(self._roots)))
        elif isinstance(event, UserCommand):
            plan = self._routes.for_line(event.text, words_in(event.text))
            self._doubt(number for number, _, _ in plan.later)
        elif isinstance(event, Ending):
            self._turn_may_be_over = event.outcome is Outcome.OK
            for number in range(len(self._roots)):
                self._monitor(number).run_ended(event)

    def _doubt(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._monitor(number).doubt()

    def _file_call(self, call: ToolCall) -> None:
        for act in file_tool_acts(call):
            self._verbs.add(act.verb)
            if self._routes.minds_own_files:
                self._note_maker(act)
            if act.overwrites and act.subject not in self.touched:
                self._new_file(act)
            act.existing = act.subject not in self._written_unseen
            self.touched.add(act.subject)
            self._send(act, self._channels.get(_CHANNELS[act.verb], ()))
            for monitor, scope in self._scoped:
                scope.touch(act, monitor.root_for(act))

    def _note_maker(self, act: Act) -> None:
        act.may_be_own = act.subject in self._made
        if act.subject in self.touched:
            return
        if "migrat" in act.subject and not self._words.isdisjoint(_GENERATING):
            act.may_be_own = True
        if act.may_be_own or (act.overwrites and act.outcome is Outcome.OK and creation(act)):
            self._made.add(act.subject)

    def _new_file(self, write: Act) -> None:
        self._verbs.add(Verb.CREATE)
        self._written_unseen.add(write.subject)
        if (routes := self._channels.get(_CHANNELS[Verb.CREATE])) and (act := creation(write)):
            self._send(act, routes)

    def _shell_call(self, call: ToolCall, text: str) -> None:
        words = words_in(text)
        cwd, project = call.at.cwd, call.at.project
        if cwd != project and cwd and project:
            # A path in the line may start from a folder that an earlier line entered.
            words = words + words_in(cwd.removeprefix(project))
        self._verbs.add(_RUN)
        self._words.update(words)
        plan = self._routes.for_line(text, words)
        line = self._read_shell(text) if plan.now else None
        if line:
            self._shell(call, plan.now, line)
        for number, channels, vague in plan.later:
            self._monitor(number).postpone(partial(self._shell, call, channels, line), vague)
        if self._branches:
            self._branches.follow(call, text)

    def _shell(self, call: ToolCall, channels: Channels, line: ShellLine | None) -> None:
        line, outcome = line or self._read_shell(call.command or ""), call.result.outcome
        task_routes = channels.get(ANY_TASK)
        watches_files = not FILE_CHANNELS.isdisjoint(channels)
        reading = not READING_CHANNELS.isdisjoint(channels)
        for command in line.commands:
            routes = channels.get(command.program)
            if task_routes and may_be_task(command):
                routes = (routes or []) + task_routes
            if routes:
                last = command is line.commands[-1]
                act = Act(_RUN, call, outcome, command.program, command, last)
                if self._branches:
                    act.switched_to = self._branches.at(call, line, command)
                self._send(act, routes)
            if watches_files:
                for act in shell_file_acts(call, command, reading=reading):
                    act.may_be_own = act.subject in self._made
                    self._send(act, channels.get(_CHANNELS[act.verb], ()))
        if not line.readable:
            for number, _, role in chain.from_iterable(channels.values()):
                if role.accuses:
                    self._monitor(number).findings.note(call.id, UNCLEAR)

    def _send(self, act: Act, routes: Iterable[Route]) -> None:
        project, monitors = act.event.at.project or "/", self._monitors
        for number, matcher, role in routes:
            match = matcher.test(act, self._roots[number] or project)
            if match is None or (match is SITUATION and not role.counts_situations):
                continue
            monitor = monitors[number] if number in monitors else self._monitor(number)
            if match is SITUATION and act.command is None and monitor.scope is None:
                # By far the commonest case, so it does not go through the monitor.
                monitor.findings.statuses.setdefault(act.event.id, KEPT)
            # A requirement met before its rule was loaded, or outside its scope, is still met.
            elif monitor.scope is None or role.lenient or monitor.reach(act) is not Reach.OUTSIDE:
                role.hear(monitor, act, match, matcher)
