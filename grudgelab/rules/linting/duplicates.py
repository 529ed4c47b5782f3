"""Rules that one agent is told twice."""

import os
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from grudgelab.rules.linting.pairs import MOST_COMPARED, Placed, load_alike, surrounds
from grudgelab.rules.linting.results import Check, Finding, Severity

# Short lines, such as "Commit it", are steps that several lists share.
_FEWEST_WORDS = 4
# More than this between two files is one fault: a copied section.
_MOST_LISTED = 4


def duplicates(rules: list[Placed]) -> Iterator[Finding]:
    by_files = defaultdict(list)
    for this, first in _repeated(rules):
        by_files[this.file, first.file].append(_finding(this, first))
    for (file, other), found in by_files.items():
        if len(found) <= _MOST_LISTED:
            yield from found
        else:
            place = "earlier ones" if file is other else f"ones in {os.path.basename(other.path)}"
            yield replace(found[0], message=f"{len(found):,} rules, from this on, repeat {place}.")


def _repeated(rules: list[Placed]) -> Iterator[tuple[Placed, Placed]]:
    earlier: dict[str, list[Placed]] = defaultdict(list)
    for this in rules:
        predicate = this.rule.predicate
        if not predicate and len(this.words.split()) < _FEWEST_WORDS:
            continue
        keys = [this.words, predicate] if predicate else [this.words]
        firsts = (other for key in keys for other in earlier[key][:MOST_COMPARED])
        if first := next((other for other in firsts if _repeats(this, other)), None):
            yield this, first
        for key in keys:
            earlier[key].append(this)


def _repeats(this: Placed, first: Placed) -> bool:
    """A copy is no fault if some agent, or some part of the project, has nothing else."""
    return (
        this.rule.predicate == first.rule.predicate
        and (this.file, this.rule.line) != (first.file, first.rule.line)
        and this.occasion == first.occasion
        and not _describe_different_things(this, first)
        and this.file.routes.keys() <= first.file.routes.keys()
        and (load_alike(first.file, this.file) or surrounds(first.file, this.file))
    )


def _describe_different_things(this: Placed, first: Placed) -> bool:
    """As in a list of modules or commands, each with its own points."""
    return bool(this.outer_items and first.outer_items and this.outer_items != first.outer_items)


def _finding(this: Placed, first: Placed) -> Finding:
    severity, message = Severity.WARNING, "This repeats another rule word for word."
    if first.file.personal != this.file.personal:
        severity, message = Severity.INFO, "Your own rules and this project's both say this."
    elif this.words != first.words:
        severity, message = Severity.INFO, "Another rule asks for the same in other words."
    return this.finding(Check.DUPLICATE, severity, message, first, None)
