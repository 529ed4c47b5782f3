"""Which rule an entry belongs to: the one with its words, or else the one edited from them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from grudgelab.events.redaction import scrub
from grudgelab.rules.corrections.model import Correction, Entry, State
from grudgelab.rules.model import Kind, Rule

_ALIKE_IN_ITS_FILE = 0.45
_ALIKE_ELSEWHERE = 0.85
_STEM = 5
# Not the dot of `git add .` or `cd ..`.
_FULL_STOP = re.compile(r"(?<=[^\s.])[.!](?=(?:\*\*)?\s*\Z)")
# Nearly every rule has some of these, so they tell none from another.
_COMMON = frozenset(
    "a always an and any are avoid be do don ever for in is it must never no not of on or "  # noqa: SIM905
    "please run should t the to use with you".split()
)


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    """The same after re-wrapping, emphasis, a full stop or a change of case. `-d` is not `-D`."""
    words = re.sub(r"\*\*|`", "", _FULL_STOP.sub("", scrub(text))).split()
    return " ".join(word if word.startswith("-") else word.casefold() for word in words)


def owners(entries: Iterable[Entry], rules: Sequence[Rule]) -> dict[Entry, list[Rule]]:
    """The rules that still read as they did when each entry was made."""
    by_words: dict[str, list[Rule]] = {}
    for rule in rules:
        by_words.setdefault(words_of(rule.text), []).append(rule)
    return {
        entry: [
            rule
            for rule in by_words.get(words_of(entry.text), ())
            if entry.heading is None or words_of(entry.heading) == words_of(rule.heading or "")
        ]
        for entry in entries
    }


def match(
    rules: Sequence[Rule], real_path: str, own: Sequence[Entry], adrift: Sequence[Entry]
) -> dict[str, Correction]:
    """By rule id. The first of `own` wins; `adrift` are those that their own file has lost."""
    found: dict[str, Correction] = {}
    for entry, owning in owners(own, rules).items():
        pinned = State.PINNED if entry.predicate else None
        for rule in owning:
            found.setdefault(
                rule.id, Correction(entry, State.DISABLED if entry.disabled else pinned)
            )
    taken: set[Entry] = set()
    for entry, rule in _likeliest_first(adrift, rules, real_path) if adrift else ():
        if entry not in taken and rule.id not in found:
            taken.add(entry)
            found[rule.id] = Correction(entry, State.STALE if entry.decides else None)
    return found


def corrected(rule: Rule, correction: Correction | None) -> Rule:
    if correction is None or correction.state is None:
        return rule
    entry, rule = correction.entry, replace(rule, left_out=None)
    rule = replace(rule, kind=Kind.UNRECOGNISED) if rule.kind is Kind.DESCRIPTION else rule
    if correction.state is State.STALE:
        # The old predicate may accuse what the new words allow, and so may the compiler's.
        was = "disabled" if entry.disabled else "pinned"
        reason = f"It was {was} before it was edited or moved. Pin, disable or reset it."
        return replace(rule, predicate=None, reason=reason)
    if correction.state is State.DISABLED:
        reason = f"Disabled: {scrub(entry.note)}" if entry.note else "Disabled."
        return replace(rule, predicate=None, reason=reason)
    return replace(rule, predicate=entry.predicate, reason=None)


def _likeliest_first(
    entries: Sequence[Entry], rules: Sequence[Rule], real_path: str
) -> list[tuple[Entry, Rule]]:
    return [
        (entries[old], rules[new])
        for likeness, old, new in edits([e.text for e in entries], [rule.text for rule in rules])
        if entries[old].rule_file == real_path or likeness >= _ALIKE_ELSEWHERE
    ]


def edits(before: Sequence[str], after: Sequence[str]) -> list[tuple[float, int, int]]:
    """Which text could have been edited into which: likeness and positions, likeliest first."""
    stems = list(map(_stems, after))
    uses = Counter(stem for own in stems for stem in own)

    def weight(some: set[str]) -> float:
        return sum(max(uses[stem], 1) ** -0.5 for stem in sorted(some))

    weights = list(map(weight, stems))
    scored = []
    for source, old in enumerate(map(_stems, before)):
        then = weight(old)
        for target, (new, now) in enumerate(zip(stems, weights, strict=True)):
            if shared := weight(old & new):
                # Half for their overlap, and half for how much of the shorter is in the longer.
                likeness = shared / (then + now) + shared / min(then, now) / 2
                scored += [(likeness, source, target)] * (likeness >= _ALIKE_IN_ITS_FILE)
    return sorted(scored, key=lambda item: -item[0])


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"\w+", words_of(text).casefold()))
    return {word[:_STEM] for word in words - _COMMON or words}
