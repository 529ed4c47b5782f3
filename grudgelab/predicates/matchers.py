"""Deciding whether an act is the action that a predicate names."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from grudgelab.events.globs import globs
from grudgelab.events.model import ToolCall
from grudgelab.events.shell import CommandPattern, may_edit
from grudgelab.predicates.acts import Act, runs_a_script, task_words
from grudgelab.predicates.clues import Clue, clue, command_clue, path_words
from grudgelab.predicates.conditions import MAYBE, SITUATION, ConditionTest, Hit, Match
from grudgelab.predicates.regions import own_words
from grudgelab.predicates.syntax import Action, Name, Term, Verb
from grudgelab.predicates.text_patterns import TextPattern
from grudgelab.predicates.vocabulary import VOCABULARY

ANY_TASK = "<task>"
_TASKS = VOCABULARY.tasks
_SPECIFIC_TASKS = frozenset().union(
    *(activity.tasks for activity in VOCABULARY.activities.values())
)

command_pattern = cache(CommandPattern)


class Matcher(ABC):
    channels: Iterable[str]
    """The acts to send it: programs by name, the `channel` of a verb, or `ANY_TASK`."""
    clues: Sequence[Clue] = ()
    """A shell line that fits none of these cannot concern the action."""
    is_vague = False
    """The most that it ever answers is maybe."""

    def __init__(self, action: Action) -> None:
        self.action = action
        self.conditions = [ConditionTest(condition) for condition in action.conditions]
        self.test: Callable[[Act, str], Match] = (
            self._locate_and_refine if self.conditions else self._locate
        )

    @abstractmethod
    def _locate(self, act: Act, root: str) -> Match: ...

    def _locate_and_refine(self, act: Act, root: str) -> Match:
        match = self._locate(act, root)
        if type(match) is Hit:
            return self._refine(act, match, root)
        return match if match is MAYBE else None

    def _refine(self, act: Act, hit: Hit, root: str) -> Match:
        certain = True
        for condition in self.conditions:
            refined = condition.refine(act, hit, root)
            if type(refined) is Hit:
                hit = refined
            elif refined is MAYBE:
                certain = False
            else:
                return refined
        return hit if certain else MAYBE


def channel(verb: Verb) -> str:
    return f"<{verb}>"


READING_CHANNELS = frozenset(map(channel, (Verb.READ, Verb.STAGE)))
FILE_CHANNELS = READING_CHANNELS | set(map(channel, (Verb.EDIT, Verb.DELETE)))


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
        self._near = MAYBE if lenient and spelt_out else SITUATION
        self.channels = self._by_program.keys()
        self.clues = list(map(command_clue, patterns))

    def _locate(self, act: Act, root: str) -> Match:
        command, match = act.command, None
        for pattern in self._by_program[act.subject]:
            if command is None or (fits := pattern.compare(command)) is None:
                continue
            if fits:
                excepted = self._exceptions and any(e.matches(command) for e in self._exceptions)
                return SITUATION if excepted else whole(act)
            match = self._near
        return match


class _TaskMatcher(Matcher):
    """Tasks and scripts, whose content we cannot see: only their names tell what they do."""

    def __init__(self, action: Action, lenient: bool) -> None:
        super().__init__(action)
        named = [target.word for target in action.targets if isinstance(target, Name)]
        self._sure = {word for name in named for word in VOCABULARY.activities[name].tasks}
        self._possible = _tasks_that_may_run(action.targets) if lenient else set()
        self._related = self._possible - _TASKS.catch_all
        self._programs = _TASKS.catch_all_programs if lenient else frozenset()
        self.is_vague = not self._sure
        self.channels = (ANY_TASK, *self._programs)
        names = self._sure | self._possible
        starters = _TASKS.runners | _TASKS.interpreters
        self.clues = [clue(names, starters), clue(names, test=runs_a_script)]
        if lenient:
            self.clues.append(clue(self._programs | {"make"}))

    def _locate(self, act: Act, root: str) -> Match:
        if act.command is None or act.subject in self._programs:
            return MAYBE
        words = task_words(act.command)
        if not words.isdisjoint(self._sure):
            return whole(act)
        if not words.isdisjoint(self._related):
            return MAYBE
        # `ci` may run anything, but `test:ci` runs the tests.
        is_broad = not words.isdisjoint(self._possible) and words.isdisjoint(_SPECIFIC_TASKS)
        return MAYBE if is_broad else None


def _tasks_that_may_run(targets: tuple[Term, ...]) -> set[str]:
    patterns = [command_pattern(target).bare for target in targets if isinstance(target, str)]
    programs = {pattern.program for pattern in patterns} - _TASKS.runners
    words = {*_TASKS.catch_all, *programs}
    for name, activity in VOCABULARY.activities.items():
        if Name(name) in targets or programs & {text.split()[0] for text in activity.commands}:
            words |= activity.tasks | activity.perhaps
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
        words = path_words(self._targets)
        if action.verb is Verb.STAGE:
            self.clues = [clue(["git"], ["add", "stage", "commit"])]
        else:
            self.clues = [clue(words, test=None if self._reads else may_edit)]

    def _locate(self, act: Act, root: str) -> Match:
        path, reads = act.subject, self._reads
        if not self._targets.match(path, root, reads):
            if act.command is None:
                return SITUATION
            path += "/*"  # The shell's operand may be a whole folder.
            if reads or not self._targets.match(path, root):
                return None if reads else SITUATION
        excepted = self.action.exceptions and self._exceptions.match(path, root, reads)
        return SITUATION if excepted else whole(act)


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
        if not (self._targets.may_occur_in(reply) and (first := self._targets.first(reply))):
            return SITUATION
        # The first match usually settles it, and what follows its line cannot make it a quotation.
        for text in (reply[: reply.find("\n", first[1]) + 1], reply):
            for start, end in self._targets.spans(own_words(text)):
                if not self._exceptions.first(reply[start:end]):
                    return Hit(reply, start, end)
        return SITUATION


class _ToolMatcher(Matcher):
    channels = (channel(Verb.CALL),)

    def _locate(self, act: Act, root: str) -> Match:
        tool, call = act.subject, act.event
        if not (isinstance(call, ToolCall) and _names_tool(self.action.targets, tool)):
            return None
        if _names_tool(self.action.exceptions, tool):
            return SITUATION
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
