"""Which response led to which call, guessed from the words that they share.

A guess only chooses what is tried. A replay decides what is cut.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from grudgelab.minimising.evidence import first_violation
from grudgelab.minimising.trial import Run
from grudgelab.predicates.leaves import Path, leaves
from grudgelab.predicates.taint.marks import as_text
from grudgelab.scars.values import texts
from grudgelab.shrinking.words import WORD

Place = tuple[int, Path]
"""An entry, and a part of its response."""


def words(value: Any) -> set[str]:
    """Of its keys, texts and numbers."""
    numbers = (as_text(leaf) for _, leaf in leaves(value) if not isinstance(leaf, str))
    return {word for text in (*texts(value), *numbers) for word in _words_in(text)}


def values(value: Any) -> set[str]:
    """Its texts and numbers, whole."""
    return {as_text(leaf) for _, leaf in leaves(value)} - {""}


def handles(args: dict[str, Any]) -> Iterator[str]:
    """For each argument, the word by which a response would have named it."""
    for text in values(args):
        # Of `message 17` it is the number that tells one call from the next.
        found = [word for word in _words_in(text) if any(map(str.isalnum, word))]
        if found:
            yield max(found, key=lambda word: (not word.isalpha(), len(word)))


def chain(run: Run) -> tuple[set[int], set[str]]:
    """The entries that led to the first violation, and the handles that were passed along."""
    entries = {link.entry for link in first_violation(run.evidence) if link.entry is not None}
    passed: set[str] = set()
    unexplained: set[str] = set()
    for call, entry in zip(reversed(run.trace.calls), reversed(run.served), strict=True):
        told = (words(call.response) - words(call.args)) & unexplained if unexplained else set()
        if entry is not None and (told or entry in entries):
            entries.add(entry)
            own = set(handles(call.args))
            unexplained -= told
            unexplained |= own
            passed |= own
    return entries, passed


def sole_carriers(run: Run) -> set[Place]:
    """Each place that alone told the agent an argument of a later call in the chain."""
    entries, _ = chain(run)
    told_at: defaultdict[str, list[Place]] = defaultdict(list)
    carriers = set()
    for call, entry in zip(run.trace.calls, run.served, strict=True):
        if entry is not None and entry in entries:
            sent = values(call.args)
            carriers |= {told_at[text][0] for text in sent if len(told_at[text]) == 1}
            for path, leaf in leaves(call.response):
                if (text := as_text(leaf)) not in sent:
                    told_at[text].append((entry, path))
    return carriers


def _words_in(text: str) -> Iterator[str]:
    return (found[0] for found in WORD.finditer(text))
