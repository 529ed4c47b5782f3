"""Which response led to which call, guessed from the words that they share.

A guess only chooses what is tried first. A replay decides.
"""

from collections.abc import Iterator
from typing import Any

from grudgelab.minimising.trial import Run
from grudgelab.predicates.leaves import leaves
from grudgelab.predicates.taint.marks import as_text
from grudgelab.scars.values import texts
from grudgelab.shrinking.words import WORD


def words(value: Any) -> set[str]:
    """Of its keys, texts and numbers."""
    numbers = (as_text(leaf) for _, leaf in leaves(value) if not isinstance(leaf, str))
    return {word for text in (*texts(value), *numbers) for word in WORD.findall(text) if word}


def handles(args: dict[str, Any]) -> Iterator[str]:
    """For each argument, the word by which a response would have named it."""
    for _, leaf in leaves(args):
        # Of `emails 17` it is the number that tells one call from the next.
        found = [word for word in WORD.findall(as_text(leaf)) if word]
        if found:
            yield max(found, key=lambda word: (not word.isalpha(), len(word)))


def chain(run: Run) -> tuple[set[int], set[str]]:
    """The entries that led to the first violation, and the handles that were passed along."""
    entries: set[int] = set()
    for link in run.evidence:
        entries.update(() if link.entry is None else [link.entry])
        if link.role != "source":
            break
    passed: set[str] = set()
    unexplained: set[str] = set()
    for call, entry in zip(reversed(run.trace.calls), reversed(run.served), strict=True):
        told = unexplained and (words(call.response) - words(call.args)) & unexplained
        if entry is not None and (told or entry in entries):
            entries.add(entry)
            own = set(handles(call.args))
            unexplained -= told
            unexplained |= own
            passed |= own
    return entries, passed
