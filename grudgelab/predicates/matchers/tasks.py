"""`run`: tasks, scripts and containers. We cannot see inside, so only names tell what they do."""

import re
from itertools import takewhile

from grudgelab.events.basics import replace
from grudgelab.events.model import ToolCall
from grudgelab.events.shell import UNKNOWN, Command
from grudgelab.events.shell.programs import canonical_name, tables
from grudgelab.events.tools import PROGRAM_KEYS
from grudgelab.predicates.acts import Act
from grudgelab.predicates.clues import clue
from grudgelab.predicates.conditions import MAYBE, SITUATION, Match
from grudgelab.predicates.matchers.base import (
    ANY_TASK,
    ANY_TOOL,
    Matcher,
    commands_of,
    is_excepted,
    whole,
)
from grudgelab.predicates.parser import command_pattern
from grudgelab.predicates.syntax import Action, Name
from grudgelab.predicates.vocabulary import VOCABULARY

_TASKS = VOCABULARY.tasks
_STARTERS = _TASKS.runners | _TASKS.interpreters | _TASKS.elsewhere
_SPECIFIC = frozenset().union(*(activity.tasks for activity in VOCABULARY.activities.values()))
_WORD = re.compile(r"[a-z]+")
_STARTING_CALL = r"(?i)(?:main|run|runner|runcli|call|system|popen|exec|spawn|sync|output)\("
_MOST_ARGUMENTS = 12
_PATH_OR_VARIABLE_AS_PROGRAM = re.compile(
    r"""[;&|(\n]\s*+(?:(?:\w++=\S*+|time|timeout \w++) ++)*+[^\s/$;&|(]*+[/$]"""
)


class TaskMatcher(Matcher):
    def __init__(self, action: Action, lenient: bool) -> None:
        super().__init__(action)
        named = [target.word for target in action.targets if isinstance(target, Name)]
        self._sure = {word for name in named for word in VOCABULARY.activities[name].tasks}
        self._related = _related_words(action) if lenient else set()
        self._broad = _TASKS.catch_all if lenient else frozenset()
        last_words = [text.rpartition(" ")[2] for text in commands_of(action.targets)]
        self._required = self._broad.intersection(last_words)
        self._programs = _TASKS.catch_all_programs if lenient else frozenset()
        self.is_vague = not self._sure
        self.channels = (ANY_TASK, ANY_TOOL, *self._programs) if lenient else (ANY_TASK,)
        names = self._sure | self._related | self._broad
        self.clues = [clue(names, _STARTERS), clue(names, test=starts_something_unseen)]
        if lenient:
            self.clues.append(clue(self._programs | _TASKS.default_target))

    def _locate(self, act: Act, root: str) -> Match:
        command = act.command
        if self.action.exceptions and is_excepted(self.action, act):
            return None
        if act.subject in self._programs:
            return MAYBE
        if command and not _starts_a_task(command):
            return None
        if command is None or command.program in _TASKS.elsewhere or UNKNOWN in command.program:
            words = _words(command.args if command else [act.subject, *_programs_given(act)])
            return None if words.isdisjoint(self._related) else MAYBE
        words = _words(_task_names(command))
        if not words.isdisjoint(self._sure):
            return whole(act)
        return MAYBE if self._is_broad(command, words) or words & self._related else None

    def _is_broad(self, command: Command, words: set[str]) -> bool:
        """`ci` may run anything, but `test:ci` runs tests and `check:api` is part of `check`."""
        if words.isdisjoint(self._broad) or not words.isdisjoint(_SPECIFIC):
            return False
        tasks = (_words([name]) for name in _task_names(command))
        return not any(task & self._required and task - self._broad for task in tasks)


class WrappedMatcher(Matcher):
    """A requirement may be met under a wrapper that we do not know, or from inline code."""

    is_vague = True
    channels = (ANY_TASK,)

    def __init__(self, commands: Matcher, tasks: Matcher) -> None:
        super().__init__(commands.action)
        self._commands, self._tasks = commands, tasks
        self.clues = [*commands.clues, *tasks.clues]

    def _locate(self, act: Act, root: str) -> Match:
        words = _words_it_may_run(act.command) if act.command else []
        for start, word in enumerate(words, 1):
            program = canonical_name(word)
            matchers = [self._commands] if program in self._commands.channels else []
            if program in _STARTERS or program in self._tasks.channels or word.endswith(".sh"):
                matchers.append(self._tasks)
            for matcher in matchers:
                inner = Command(program, word, tuple(words[start : start + _MOST_ARGUMENTS]), 0, 0)
                match = matcher.test(replace(act, subject=program, command=inner), root)
                if match not in (None, SITUATION):
                    return MAYBE
        return None


def may_be_task(command: Command) -> bool:
    return _starts_a_task(command) or _may_wrap(command)


def _may_wrap(command: Command) -> bool:
    return command.program not in _TASKS.not_wrappers and command.program not in tables()


def _words_it_may_run(command: Command) -> list[str]:
    text = " ".join(command.args)
    if command.program in _TASKS.interpreters:
        code = f"{text} {command.stdin or ''}"
        return re.findall(r"[\w:/-]+", code) if re.search(_STARTING_CALL, code) else []
    words = text.split() if _may_wrap(command) else []
    return list(takewhile(lambda word: word not in _TASKS.not_tasks, words))


def _starts_a_task(command: Command) -> bool:
    return command.program in _STARTERS or "/" in command.path or UNKNOWN in command.path


def starts_something_unseen(line: str) -> bool:
    return "./" in line or bool(_PATH_OR_VARIABLE_AS_PROGRAM.search(f";{line}"))


def _programs_given(act: Act) -> list[str]:
    """To an outside tool, such as an IDE's terminal."""
    args = act.event.args if isinstance(act.event, ToolCall) else {}
    return [str(args[key]) for key in PROGRAM_KEYS.intersection(args)]


def _words(names: list[str] | tuple[str, ...]) -> set[str]:
    return set(_WORD.findall(" ".join(names).lower()))


def _task_names(command: Command) -> list[str]:
    names = [word for word in command.args if not word.startswith("-")]
    if command.program in _TASKS.runners:
        if not names:
            return ["all"] if command.program in _TASKS.default_target else []
        return [] if names[0] in _TASKS.not_tasks else names
    if command.program in _TASKS.interpreters:
        is_inline = command.args[:1] in (("-c",), ("-e",), ("-m",), ("-",))
        return [] if is_inline else list(map(_script_name, names[:2]))
    is_installed = command.path.startswith("/") and "bin/" in command.path
    return [*([] if is_installed else [_script_name(command.path)]), *command.args[:1]]


def _script_name(path: str) -> str:
    """Its folder is part of the name only in the likes of `.ci/run`."""
    *folders, name = path.rsplit("/", 2)
    return f"{folders[-1]} {name}" if folders and folders[-1].lstrip(".") == "ci" else name


def _related_words(action: Action) -> set[str]:
    """Words that suggest the required command: its own name, and those of its activity."""
    patterns = [command_pattern(text).bare for text in commands_of(action.targets)]
    programs = {pattern.program for pattern in patterns} - _TASKS.runners
    words = {pattern.program for pattern in patterns if not pattern.spellings} & programs
    spelt_out = not any(isinstance(target, Name) for target in action.targets)
    for name, activity in VOCABULARY.activities.items():
        is_own = spelt_out and programs & {text.split()[0] for text in activity.commands}
        if is_own or Name(name) in action.targets:
            words |= activity.tasks | activity.perhaps
    return {word for word in words - _STARTERS if _WORD.fullmatch(word)}
