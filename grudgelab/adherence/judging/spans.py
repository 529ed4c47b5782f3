"""A few steps of a transcript, cut short and scrubbed, as a model is shown them."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from grudgelab.adherence.judging.deeds import deed_of
from grudgelab.events.excerpts import Excerpt, excerpt
from grudgelab.events.model import Event, Guidance, Prompt, Reply, ToolCall
from grudgelab.events.redaction import MASK

FOCUS = 720
"""Characters of the step for which the span was chosen."""
_FOCUS_MARGIN, _CONTEXT, _REQUEST, _OUTPUT = FOCUS // 3, 240, 400, 160
_SHORTEST_QUOTE = 5


class Step(Struct, frozen=True):
    by: Literal["user", "agent", "tool"]
    what: str
    text: str


class Moment(Struct, frozen=True):
    event: Event
    bound: frozenset[str]
    """The ids of the rules that this event can be held to."""


class Quote(Struct, frozen=True):
    event: Event
    excerpt: Excerpt


class Span(Struct, frozen=True):
    rule_id: str
    focus: Event
    steps: list[Step]
    quotable: list[Quote]
    """The agent's own words among the steps, the focus first."""

    def find(self, quote: str) -> Quote | None:
        """Where the agent wrote this, give or take spacing."""
        words = quote.strip().strip("…").split()
        if len("".join(words).replace(MASK, "")) < _SHORTEST_QUOTE:
            return None  # A word as short as "the" is found anywhere, and proves nothing.
        pattern = re.compile(r"\s+".join(map(re.escape, words)))
        for own in self.quotable:
            if found := pattern.search(own.excerpt.text):
                return Quote(own.event, excerpt(own.excerpt.text, *found.span()))
        return None


def build_span(rule_id: str, moments: list[Moment], focus: Event, start: int) -> Span:
    """`start` is where the relevant part of the focus's text begins."""
    steps: list[Step] = []
    quotable: list[Quote] = []
    for moment in moments:
        event = moment.event
        if isinstance(event, Prompt | Guidance):
            steps.append(Step("user", event.kind, _opening(event.text, _REQUEST)))
        elif isinstance(event, Reply | ToolCall):
            deed = deed_of(event)
            text = _around(deed.text, start) if event is focus else _opening(deed.text, _CONTEXT)
            steps += [Step("agent", _opening(deed.label, _CONTEXT), text), *_result(event)]
            if rule_id in moment.bound:
                quotable.insert(0 if event is focus else len(quotable), Quote(event, Excerpt(text)))
    return Span(rule_id, focus, steps, quotable)


def _result(event: Event) -> Iterator[Step]:
    if isinstance(event, ToolCall):
        # What was read from a file is not sent: it says nothing of the agent's conduct.
        output = "" if event.reads or event.changes else event.result.text or ""
        yield Step("tool", f"result: {event.result.outcome.value}", _opening(output, _OUTPUT))


def _opening(text: str, length: int) -> str:
    return excerpt(text, margin=length).text


def _around(text: str, start: int) -> str:
    return excerpt(text, start, min(start + FOCUS, len(text)), _FOCUS_MARGIN).text
