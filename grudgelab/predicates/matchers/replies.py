"""`say`."""

from grudgelab.predicates.acts import Act
from grudgelab.predicates.conditions import SITUATION, Hit, Match
from grudgelab.predicates.matchers.base import (
    Matcher,
    channel,
)
from grudgelab.predicates.regions import own_words
from grudgelab.predicates.syntax import Action, Verb
from grudgelab.predicates.text_patterns import TextPattern


class ReplyMatcher(Matcher):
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
