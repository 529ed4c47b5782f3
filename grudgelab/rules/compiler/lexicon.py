"""Every phrase in the data files, with the roles that it can play."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import product

from msgspec import Struct

from grudgelab.rules.compiler.knowledge import languages, tools, typed
from grudgelab.rules.compiler.library import derived, load

Roles = Mapping[str, str]
"""Role to meaning: "commit" is {"act": "commit", "verb": "stage", "channel": "commit", ...}."""


class Lexicon(Struct, frozen=True):
    articles: frozenset[str]
    phrases: Mapping[str, Roles]
    """The start of a longer phrase is listed too, with no roles, so a search knows to go on."""


@lru_cache(maxsize=4096)
def normalise(word: str) -> str:
    return word.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("-", " ")


@derived
def lexicon() -> Lexicon:
    tables = load("words")
    articles = frozenset(tables.pop("articles"))
    tables = typed("words", tables, dict[str, dict[str, str]])
    known, code = tools(), languages()
    tables |= {
        "activity": known.activity,
        "doing": known.doing,
        "branch": known.branch,
        "channel": known.channel,
        "act": {name: entry.words for name, entry in known.act.items()},
        "habit": {name: entry.words for name, entry in known.habit.items()},
        "text": {name: entry.words for name, entry in known.text.items()},
        "site": {name: entry.words for name, entry in known.site.items()},
        "form": {name: entry.words for name, entry in known.form.items()},
        "option": {name: entry.opposite for name, entry in code.construct.items()},
        "area": {name: entry.words for name, entry in code.area.items()},
        "case": {name: entry.words for name, entry in code.case.items()},
        "part": {name: entry.words for name, entry in code.part.items()},
        "files": {name: entry.words for name, entry in code.files.items()},
        "construct": {name: entry.words for name, entry in code.construct.items()},
    }
    phrases: dict[str, dict[str, str]] = {}
    for role, meanings in tables.items():
        for meaning, listing in meanings.items():
            for phrase in expand(listing):
                phrases.setdefault(phrase, {}).setdefault(role, meaning)
    for phrase in list(phrases):
        start = phrase.rpartition(" ")[0]
        while start and start not in phrases:
            phrases[start] = {}
            start = start.rpartition(" ")[0]
    return Lexicon(articles, phrases)


def expand(listing: str) -> Iterator[str]:
    for pattern in listing.split(","):
        for words in product(*map(_choices, pattern.split())):
            if phrase := " ".join(filter(None, words)):
                yield phrase


@cache
def _choices(slot: str) -> list[str]:
    words = normalise(slot).removesuffix("?").split("|")
    forms = [form for word in words for form in _inflect(word)]
    return [*forms, ""] if slot.endswith("?") else forms


def _inflect(word: str) -> list[str]:
    """Spelling is not checked: a form that is no English word is never looked up."""
    if not word.endswith("~"):
        return [word]
    base = word[:-1]
    stem = base.removesuffix("e")
    doubled = base[-1] in "bgnpt" and base[-2] in "aeiou"
    stems = [stem, stem + stem[-1]] if doubled else [stem]
    plural = base + ("es" if base.endswith(("s", "sh", "ch")) else "s")
    return [base, plural, *(each + ending for each in stems for ending in ("ing", "ed"))]
