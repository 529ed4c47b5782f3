"""Deciding whether an act is the action that a predicate names."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from grudgelab.events.model import ToolCall
from grudgelab.events.paths import Globs
from grudgelab.events.shell import CommandPattern, may_edit
from grudgelab.predicates.acts import Act, task_words
from grudgelab.predicates.conditions import ConditionTest, Hit, Match, Near
from grudgelab.predicates.regions import own_words
from grudgelab.predicates.syntax import Action, Name, Term, Verb
from grudgelab.predicates.text_patterns import TextPattern
from grudgelab.predicates.vocabulary import VOCABULARY

ANY_TASK = "<task>"
_WILDCARDS = re.compile(r"\{[^}]*\}|\[[^]]*\]|[*?/~]")
_TASKS = VOCABULARY.tasks

command_pattern = cache(CommandPattern)
globs = cache(Globs)


class Matcher(ABC):
    channels: Iterable[str]
    """The acts to send it: programs by name, the `channel` of a verb, or `ANY_TASK`."""
    needles: frozenset[str] = frozenset()
    """A shell line with none of these in it cannot concern the action."""
    sees_shell_edits = False

    def __init__(self, action: Action) -> None:
        self.action = action
        self.conditions = [ConditionTest(condition) for condition in action.conditions]

    @abstractmethod
    def _locate(self, act: Act, root: str) -> Match: ...

    def test(self, act: Act, root: str) -> Match:
        match = self._locate(act, root)
        if match is None or (act.command and not self.concerns_line(act.line)):
            # A line that was parsed for another rule's sake must not change this rule's result.
            return None
        if not self.conditions or match is Near.MAYBE:
            return match
        return self._refine(act, match, root) if isinstance(match, Hit) else None

    def _refine(self, act: Act, hit: Hit, root: str) -> Match:
        certain = True
        for condition in self.conditions:
            refined = condition.refine(act, hit, root)
            if isinstance(refined, Hit):
                hit = refined
            elif refined is Near.MAYBE:
                certain = False
            else:
                return refined
        return hit if certain else Near.MAYBE

    def concerns_line(self, line: str) -> bool:
        return any(map(line.__contains__, self.needles)) or (
            self.sees_shell_edits and may_edit(line)
        )


def channel(verb: Verb) -> str:
    return f"<{verb}>"


def whole(act: Act) -> Hit:
    """The act itself as proof."""
    if act.command:
        return Hit(act.line, act.command.start, act.command.end)
    return Hit(act.subject, 0, len(act.subject))


def _commands(terms: Iterable[Term]) -> list[str]:
    lists = (VOCABULARY.activities[t.word].commands if isinstance(t, Name) else [t] for t in terms)
    return [str(command) for commands in lists for command in commands]


class _CommandMatcher(Matcher):
    """A requirement is `lenient`: the same tool, run a little differently, may well meet it."""

    def __init__(self, action: Action, lenient: bool) -> None:
        super().__init__(action)
        texts = _commands(action.targets)
        if lenient:
            texts += [other for text in texts for other in VOCABULARY.equivalents.get(text, ())]
        patterns = [
            command_pattern(text).bare if lenient else command_pattern(text) for text in texts
        ]
        self._by_program: dict[str, list[CommandPattern]] = {}
        for pattern in patterns:
            self._by_program.setdefault(pattern.program, []).append(pattern)
        self._exceptions = [command_pattern(text) for text in _commands(action.exceptions)]
        spelt_out = not any(isinstance(target, Name) for target in action.targets)
        self._near = Near.MAYBE if lenient and spelt_out else Near.SITUATION
        self.channels = self._by_program.keys()
        self.needles = frozenset(needle for pattern in patterns for needle in pattern.needles)

    def _locate(self, act: Act, root: str) -> Match:
        command, match = act.command, None
        for pattern in self._by_program[act.subject]:
            if command and pattern.concerns(command):
                if pattern.matches(command):
                    excepted = any(exception.matches(command) for exception in self._exceptions)
                    return Near.SITUATION if excepted else whole(act)
                match = self._near
        return match


class _TaskMatcher(Matcher):
    """Tasks and scripts, whose content we cannot see: only their names tell what they do."""

    def __init__(self, action: Action, lenient: bool) -> None:
        super().__init__(action)
        named = [target.word for target in action.targets if isinstance(target, Name)]
        self._sure = {word for name in named for word in VOCABULARY.activities[name].tasks}
        self._possible = _tasks_that_may_run(action.targets) if lenient else set()
        self._programs = _TASKS.catch_all_programs if lenient else frozenset()
        self.channels = (ANY_TASK, *self._programs)
        self.needles = frozenset({*self._sure, *self._possible, *self._programs})
        self.needles |= {"make"} if lenient else set()

    def _locate(self, act: Act, root: str) -> Match:
        if act.command is None or act.subject in self._programs:
            return Near.MAYBE
        words = task_words(act.command)
        if not words.isdisjoint(self._sure):
            return whole(act)
        return None if words.isdisjoint(self._possible) else Near.MAYBE


def _tasks_that_may_run(targets: tuple[Term, ...]) -> set[str]:
    patterns = [command_pattern(target).bare for target in targets if isinstance(target, str)]
    programs = {pattern.program for pattern in patterns} - _TASKS.runners
    words = {*_TASKS.catch_all, *programs}
    for activity in VOCABULARY.activities.values():
        if any(command.split()[0] in programs for command in activity.commands):
            words |= activity.tasks
    return words


def _globs(terms: tuple[Term, ...]) -> tuple[str, ...]:
    lists = (VOCABULARY.files[t.word] if isinstance(t, Name) else [t] for t in terms)
    return tuple(str(pattern) for patterns in lists for pattern in patterns)


class _FileMatcher(Matcher):
    def __init__(self, action: Action, deleting_edits: bool) -> None:
        super().__init__(action)
        patterns = _globs(action.targets)
        self._targets, self._exceptions = globs(patterns), globs(_globs(action.exceptions))
        self._reads = action.verb is Verb.READ
        self.channels = [channel(action.verb)]
        if action.verb is Verb.EDIT and deleting_edits:
            self.channels.append(channel(Verb.DELETE))
        if self._reads:
            self.needles = frozenset(max(_WILDCARDS.split(p), key=len) for p in patterns)
        elif action.verb is Verb.STAGE:
            self.needles = frozenset({"git"})
        else:
            self.sees_shell_edits = True

    def _locate(self, act: Act, root: str) -> Match:
        paths = [act.subject]
        if act.command and not self._reads:
            paths.append(f"{act.subject}/*")  # The shell's operand may be a whole folder.
        for path in paths:
            if self._targets.match(path, root, names_anywhere=self._reads):
                excepted = self._exceptions.match(path, root, names_anywhere=self._reads)
                return Near.SITUATION if excepted else whole(act)
        return None if act.command and self._reads else Near.SITUATION


class _ReplyMatcher(Matcher):
    channels = (channel(Verb.SAY),)

    def __init__(self, action: Action) -> None:
        super().__init__(action)
        self._targets, self._exceptions = (
            TextPattern(action.targets),
            TextPattern(action.exceptions),
        )

    def _locate(self, act: Act, root: str) -> Match:
        reply = act.subject
        if self._targets.first(reply):
            for start, end in self._targets.spans(own_words(reply)):
                if not self._exceptions.first(reply[start:end]):
                    return Hit(reply, start, end)
        return Near.SITUATION


class _ToolMatcher(Matcher):
    channels = (channel(Verb.CALL),)

    def _locate(self, act: Act, root: str) -> Match:
        tool, call = act.subject, act.event
        if not (isinstance(call, ToolCall) and _names_tool(self.action.targets, tool)):
            return None
        if _names_tool(self.action.exceptions, tool):
            return Near.SITUATION
        return Hit(f"{tool} {json.dumps(call.args, ensure_ascii=False)}", 0, len(tool))


def _names_tool(terms: tuple[Term, ...], tool: str) -> bool:
    return any(fnmatchcase(tool, str(term)) for term in terms)


def matchers_for(action: Action, *, lenient: bool, deleting_edits: bool) -> list[Matcher]:
    match action.verb:
        case Verb.RUN if lenient or any(isinstance(target, Name) for target in action.targets):
            return [_CommandMatcher(action, lenient), _TaskMatcher(action, lenient)]
        case Verb.RUN:
            return [_CommandMatcher(action, lenient)]
        case Verb.SAY:
            return [_ReplyMatcher(action)]
        case Verb.CALL:
            return [_ToolMatcher(action)]
    return [_FileMatcher(action, deleting_edits)]
