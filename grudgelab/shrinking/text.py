"""Cut plain text: its right edge, its left edge, then gaps if much is left."""

import re
from collections.abc import Callable, Sequence, Set
from itertools import accumulate, pairwise

from grudgelab.shrinking.edge import find_edge
from grudgelab.shrinking.noise import Noise
from grudgelab.shrinking.priors import NOTHING_NEEDED
from grudgelab.shrinking.sieve import DOUBT, sieve, unbroken_runs
from grudgelab.shrinking.words import RARE_ODDS, WORD

TextTest = Callable[[str], bool]

SENTENCE_END = re.compile(r"\n\s*|[.!?]\s+")
PHRASE = 12  # words; gaps are not sought in a shorter stretch of one sentence
UNLIKELY = 0.1  # the odds of a phrase that crosses sentences, or has punctuation at an edge
FAR = 0.03  # the chance that a second phrase is needed, anywhere before the first


def cut_text(text: str, fails: TextTest, noise: Noise, rare: Set[str] = frozenset()) -> str:
    """A part of `text` that was seen to fail, given that the whole does."""
    text = _trim(text, fails, noise, rare)
    ends = [match.end() for match in SENTENCE_END.finditer(text) if match.end() < len(text)]
    if ends:
        sentences = _split(text, ends)
        runs = _drop_inner(sentences, fails, noise)
        if len(runs) > 1:
            return _cut_each(runs, fails, noise, rare)
    words = [match.start() for match in WORD.finditer(text)]
    if len(words) > PHRASE or ends:
        return "".join(_drop_inner(_split(text, words[1:]), fails, noise))
    return text


def _split(text: str, offsets: list[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *offsets, len(text)])]


def _drop_inner(parts: list[str], fails: TextTest, noise: Noise) -> list[str]:
    """The unbroken runs of parts that are left. The first and the last are known to be needed."""
    if len(parts) < 3:
        return ["".join(parts)]

    def with_ends(inner: Sequence[int]) -> list[int]:
        return [0, *(part + 1 for part in inner), len(parts) - 1]

    def inner_fails(inner: Sequence[int]) -> bool:
        return fails("".join(parts[part] for part in with_ends(inner)))

    weights = [1.0] * (len(parts) - 2)
    needed = [] if inner_fails([]) else sieve(weights, inner_fails, noise)
    return ["".join(parts[part] for part in run) for run in unbroken_runs(with_ends(needed))]


def _cut_each(runs: list[str], fails: TextTest, noise: Noise, rare: Set[str]) -> str:
    before = ""
    for position, run in enumerate(runs):
        after = "".join(runs[position + 1 :])
        # The space that ends a run stays, so that no new word is made from two halves.
        body = run.rstrip() if after else run
        after = run[len(body) :] + after

        def part_fails(part: str, before: str = before, after: str = after) -> bool:
            return fails(before + part + after)

        before += cut_text(body, part_fails, noise, rare) + run[len(body) :]
    return before


def _trim(text: str, fails: TextTest, noise: Noise, rare: Set[str]) -> str:
    words = list(WORD.finditer(text))
    odds = _phrase_odds(text, words, rare)
    ending = [
        sum(odds(first, last) for first in range(max(0, last - PHRASE), last + 1))
        for last in range(len(words))
    ]
    ends = [0, *(word.end() for word in words)]
    prior = [NOTHING_NEEDED * sum(ending), *ending]
    count = _least(text, ends, prior, lambda end: text[:end], fails, noise)
    text = text[: ends[count]] if count < len(ends) else text
    count = min(count, len(words))
    if not count:
        return text
    starting = [odds(first, count - 1) for first in reversed(range(count))]
    far = FAR * sum(starting) / max(count, PHRASE)
    starts = [word.start() for word in reversed(words[:count])]
    prior = [weight + far for weight in starting]
    count = _least(text, starts, prior, lambda start: text[start:], fails, noise)
    return text[starts[count] :] if count < len(starts) else text


def _least(
    text: str,
    offsets: list[int],
    prior: list[float],
    cut_at: Callable[[int], str],
    fails: TextTest,
    noise: Noise,
) -> int:
    """The first of `offsets` at which the cut text fails, or one past them if only `text` does."""
    if cut_at(offsets[-1]) != text:  # the space around the words may be needed too
        prior = [*prior, NOTHING_NEEDED * prior[-1]]
    return len(find_edge(prior, lambda size: fails(cut_at(offsets[size])), noise, 1 - DOUBT)) - 1


def _phrase_odds(
    text: str, words: list[re.Match[str]], rare: Set[str]
) -> Callable[[int, int], float]:
    """How likely it is that the words from `first` to `last` are the ones needed."""
    breaks = {match.end() for match in SENTENCE_END.finditer(text)}
    sentence = list(accumulate(word.start() in breaks for word in words))
    rare_before = list(accumulate((word[0] in rare for word in words), initial=0))
    as_edge = [1.0 if word["word"] else UNLIKELY for word in words]

    def odds(first: int, last: int) -> float:
        length = last - first + 1
        weight = length / (length + 3) ** 3 * as_edge[first] * as_edge[last]
        weight *= RARE_ODDS if rare_before[last + 1] > rare_before[first] else 1.0
        return weight * (1.0 if sentence[first] == sentence[last] else UNLIKELY)

    return odds
