"""What all matchers share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from grudgelab.predicates.acts import Act
from grudgelab.predicates.clues import Clue
from grudgelab.predicates.conditions import MAYBE, ConditionTest, Hit, Match
from grudgelab.predicates.parser import command_pattern
from grudgelab.predicates.syntax import Action, Name, Term, Verb
from grudgelab.predicates.vocabulary import VOCABULARY

ANY_TASK, ANY_TOOL = "<task>", "<outside tool>"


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


def is_excepted(action: Action, act: Act) -> bool:
    patterns = map(command_pattern, commands_of(action.exceptions))
    return act.command is not None and any(each.matches(act.command) for each in patterns)


def commands_of(terms: Iterable[Term]) -> list[str]:
    lists = (VOCABULARY.activities[t.word].commands if isinstance(t, Name) else [t] for t in terms)
    return [str(command) for commands in lists for command in commands]
