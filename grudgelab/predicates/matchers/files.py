"""`edit`, `delete`, `read` and `stage`."""

from grudgelab.events.globs import globs
from grudgelab.events.shell import may_edit
from grudgelab.predicates.acts import Act
from grudgelab.predicates.clues import clue, path_words
from grudgelab.predicates.conditions import SITUATION, Match
from grudgelab.predicates.matchers.base import (
    Matcher,
    channel,
    whole,
)
from grudgelab.predicates.syntax import Action, Name, Term, Verb
from grudgelab.predicates.vocabulary import VOCABULARY

_REBUILT = globs(VOCABULARY.files["rebuilt"])


def _globs(terms: tuple[Term, ...]) -> tuple[str, ...]:
    lists = (VOCABULARY.files[t.word] if isinstance(t, Name) else [t] for t in terms)
    return tuple(str(pattern) for patterns in lists for pattern in patterns)


class FileMatcher(Matcher):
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
        if act.command and act.verb is not self.action.verb and _REBUILT.match(act.subject, root):
            return SITUATION
        excepted = self.action.exceptions and self._exceptions.match(path, root, reads)
        return SITUATION if excepted else whole(act)
