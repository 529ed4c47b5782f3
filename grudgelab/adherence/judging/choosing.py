"""Reading sessions for the spans that are most worth a call."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

from grudgelab.adherence.judging.deeds import deed_of
from grudgelab.adherence.judging.relevance import Relevance
from grudgelab.adherence.judging.spans import FOCUS, Moment, Span, build_span
from grudgelab.events.model import Guidance, Prompt, Reply, ToolCall

_BEFORE, _AFTER = 2, 1
_SEARCHED = 12 * FOCUS
_RECITAL = 40
"""Characters of a rule's opening that mark a text as reciting it."""
_SAME_SESSION = 0.8
"""Each further span from one session is worth this much less, so that others get a turn."""


@dataclass
class _Candidate:
    score: float
    start: int
    focus: Moment
    around: list[Moment]
    """It is shared by all rules, and grows as the next moments are read."""


@dataclass
class _Thread:
    """The latest moments of the main agent, or of one subagent."""

    request: list[Moment] = field(default_factory=list)
    recent: deque[Moment] = field(default_factory=lambda: deque(maxlen=_BEFORE))
    unfinished: deque[list[Moment]] = field(default_factory=lambda: deque(maxlen=_AFTER))

    def add(self, moment: Moment) -> list[Moment]:
        """Gives the moment among its neighbours."""
        for around in self.unfinished:
            around.append(moment)
        shown = any(earlier is request for earlier in self.recent for request in self.request)
        around = [*([] if shown else self.request), *self.recent, moment]
        self.unfinished.append(around)
        self.recent.append(moment)
        if isinstance(moment.event, Prompt):
            self.request = [moment]
        return around


class Chooser:
    def __init__(self, rules: Mapping[str, str], per_rule: int) -> None:
        """Takes each rule's text by its id."""
        self.relevant: Counter[str] = Counter()
        """By rule: how many of the agent's steps could have been chosen."""
        self._relevance, self._per_rule = Relevance(rules), per_rule
        self._openings = {rule_id: _plain(text)[:_RECITAL] for rule_id, text in rules.items()}
        self._best: dict[str, list[tuple[float, Span]]] = defaultdict(list)

    def read(self, moments: Iterable[Moment]) -> None:
        """Takes one session. Of equally relevant spans, those of earlier calls are preferred."""
        threads: dict[str | None, _Thread] = defaultdict(_Thread)
        shortlists: dict[str, list[_Candidate]] = defaultdict(list)
        for moment in moments:
            if isinstance(moment.event, Prompt | Guidance | Reply | ToolCall):
                around = threads[moment.event.at.subagent].add(moment)
                for rule_id, (score, start) in self._scores(moment).items():
                    self.relevant[rule_id] += 1
                    self._offer(shortlists[rule_id], _Candidate(score, start, moment, around))
        for rule_id, shortlist in shortlists.items():
            self._keep(rule_id, shortlist)

    def spans(self) -> list[Span]:
        """Every rule's best span, then every rule's next: the order in which to spend a budget."""
        rules = sorted(self._best.values(), key=lambda best: -best[0][0])
        return [entry[1] for round_ in zip_longest(*rules) for entry in round_ if entry]

    def _scores(self, moment: Moment) -> dict[str, tuple[float, int]]:
        """By rule: the score of the event's best piece, and where that starts."""
        if not (moment.bound and isinstance(moment.event, Reply | ToolCall)):
            return {}
        deed = deed_of(moment.event)
        best: dict[str, tuple[float, int]] = {}
        for start, piece in _pieces(deed.text):
            for rule_id, score in self._relevance.scores(deed.part, piece).items():
                if rule_id in moment.bound and (rule_id not in best or score > best[rule_id][0]):
                    best[rule_id] = score, start
        # Writing a rule down, or promising to follow it, is not breaking it.
        plain = _plain(deed.text[:_SEARCHED]) if best else ""
        return {key: found for key, found in best.items() if self._openings[key] not in plain}

    def _offer(self, shortlist: list[_Candidate], new: _Candidate) -> None:
        if len(shortlist) == self._per_rule and new.score <= shortlist[-1].score:
            return
        # A neighbour's span already shows this step, so only the better of the two is kept.
        rivals = [old for old in shortlist if any(old.focus is near for near in new.around)]
        if all(new.score > rival.score for rival in rivals):
            others = [old for old in shortlist if not any(old is rival for rival in rivals)]
            shortlist[:] = sorted([*others, new], key=lambda c: -c.score)[: self._per_rule]

    def _keep(self, rule_id: str, shortlist: list[_Candidate]) -> None:
        best = self._best[rule_id]
        for place, found in enumerate(shortlist):
            worth = found.score * _SAME_SESSION**place
            if len(best) < self._per_rule or worth > best[-1][0]:
                span = build_span(rule_id, found.around, found.focus.event, found.start)
                best[:] = sorted([*best, (worth, span)], key=lambda e: -e[0])[: self._per_rule]


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    for start in range(0, min(len(text), _SEARCHED), FOCUS):
        yield start, text[start : start + FOCUS]


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").replace("*", "").lower().split()).rstrip(".")
