"""`run`: commands that a line spells out."""

from grudgelab.events.shell import CommandPattern
from grudgelab.predicates.acts import Act
from grudgelab.predicates.clues import command_clue
from grudgelab.predicates.conditions import MAYBE, SITUATION, Match
from grudgelab.predicates.matchers.base import (
    Matcher,
    commands_of,
    is_excepted,
    whole,
)
from grudgelab.predicates.parser import command_pattern
from grudgelab.predicates.syntax import Action, Name
from grudgelab.predicates.vocabulary import VOCABULARY


class CommandMatcher(Matcher):
    """A requirement is `lenient`: the same tool, run a little differently, may well meet it."""

    def __init__(self, action: Action, lenient: bool) -> None:
        super().__init__(action)
        texts = commands_of(action.targets)
        if lenient:
            texts += [other for text in texts for other in VOCABULARY.equivalents.get(text, ())]
        patterns = [
            command_pattern(text).bare if lenient else command_pattern(text) for text in texts
        ]
        self._by_program: dict[str, list[CommandPattern]] = {}
        for pattern in patterns:
            self._by_program.setdefault(pattern.program, []).append(pattern)
        spelt_out = not any(isinstance(target, Name) for target in action.targets)
        self._near = MAYBE if lenient and spelt_out else SITUATION
        self._excepted = None if lenient else SITUATION
        self.channels = self._by_program.keys()
        self.clues = list(map(command_clue, patterns))

    def _locate(self, act: Act, root: str) -> Match:
        command = act.command
        match: Match = None
        for pattern in self._by_program[act.subject]:
            if command is None or (fits := pattern.compare(command)) is None:
                continue
            if fits:
                match = whole(act)
                break
            match = self._near
        if match and self.action.exceptions and is_excepted(self.action, act):
            return self._excepted
        return match
