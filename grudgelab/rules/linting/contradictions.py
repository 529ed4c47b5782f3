"""Rules that tell an agent opposite things."""

import re
from collections import defaultdict
from collections.abc import Iterator

from grudgelab.rules.conflicts import Stance, contested, stances
from grudgelab.rules.linting.pairs import MOST_COMPARED, Placed, load_alike, surrounds
from grudgelab.rules.linting.results import Check, Finding, Severity

_LONGEST_PLAIN_RULE = 200
_BAN = re.compile(
    r"(?:you )?(?:never|do not|don.t|must not|avoid|no) (?:ever )?(?:us(?:e|ing) )?(.+)"
)
_CHOICE = re.compile(
    r"(?:always )?(?:use|prefer) (.+?),? (?:over|instead of|rather than|not|never) (.+?)"
    r"( (?:for|in) .+)?"
)
_DEMAND = re.compile(r"(?:you )?(?:(?:always|must) (?:use )?|use )(.+)")

_Clash = tuple[Placed, str]
"""An earlier rule, and what it disagrees about."""


def contradictions(rules: list[Placed]) -> Iterator[Finding]:
    """At most one for each rule."""
    by_check, by_words = _by_check(rules), _by_words(rules)
    for this, *clashes in zip(rules, by_check, by_words, strict=True):
        found = [f for some in clashes for clash in some if (f := _finding(this, *clash))]
        if found:
            yield min(found, key=lambda finding: finding.severity is Severity.INFO)


def _by_check(rules: list[Placed]) -> Iterator[list[_Clash]]:
    earlier: dict[str, list[tuple[Placed, Stance]]] = defaultdict(list)
    for this in rules:
        own = stances(this.rule.predicate) if this.rule.predicate else []
        keyed = [(program, stance) for stance in own for program in stance.programs]
        yield [
            (other, subject)
            for program, stance in keyed
            for other, theirs in earlier[program][:MOST_COMPARED]
            if (subject := contested(stance, theirs))
        ]
        for program, stance in keyed:
            earlier[program].append((this, stance))


def _by_words(rules: list[Placed]) -> Iterator[list[_Clash]]:
    """Such as "Always use semicolons" against "No semicolons", or "A over B" against "B over A"."""
    earlier: dict[tuple[str, bool], list[Placed]] = defaultdict(list)
    for this in rules:
        own = _wishes(this.words) if len(this.words) <= _LONGEST_PLAIN_RULE else []
        yield [
            (other, phrase)
            for phrase, wanted in own
            for other in earlier[phrase, not wanted][:MOST_COMPARED]
        ]
        for wish in own:
            earlier[wish].append(this)


def _wishes(words: str) -> list[tuple[str, bool]]:
    """Each phrase, and whether the rule is for it."""
    if ban := _BAN.fullmatch(words):
        return [(ban[1], False)]
    if choice := _CHOICE.fullmatch(words):
        where = choice[3] or ""
        return [(choice[1] + where, True), (choice[2] + where, False)]
    return [(demand[1], True)] if (demand := _DEMAND.fullmatch(words)) else []


def _finding(this: Placed, other: Placed, subject: str) -> Finding | None:
    here, there = this.file, other.file
    if this.occasion != other.occasion or (here, this.rule.line) == (there, other.rule.line):
        return None
    if not (load_alike(here, there) or surrounds(here, there) or surrounds(there, here)):
        return None
    severity, message = Severity.INFO, f"This and another rule disagree about `{subject}`."
    if here.routes.keys().isdisjoint(there.routes):
        message += " They are for different agents."
    elif load_alike(here, there):
        severity = Severity.WARNING
    else:
        message += " The narrower one may be meant to win; say so in it."
    return this.finding(Check.CONFLICT, severity, message, other, subject)
