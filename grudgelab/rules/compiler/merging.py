"""Joining alternatives, so that a predicate stays short enough to read."""

from collections.abc import Iterable

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Never, Term
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.literals import unversioned


def merge(actions: Iterable[Action]) -> Actions:
    """Join actions that differ only in their targets, or only in the text that they look for."""
    merged: list[Action] = []
    for action in actions:
        for index, known in enumerate(merged):
            if joined := _join(known, action):
                merged[index] = joined
                break
        else:
            merged.append(action)
    return tuple(merged)


def without_repeats(checks: list[Check]) -> list[Check]:
    """ "Never npm; use pnpm" bans npm twice, the second time with the other rivals."""
    kept: list[Check] = []
    for check in checks:
        if not any(_covers(known, check) for known in kept):
            kept = [*(known for known in kept if not _covers(check, known)), check]
    return kept


def _covers(wide: Check, narrow: Check) -> bool:
    ours, theirs = wide.predicate, narrow.predicate
    if not (isinstance(ours, Never) and isinstance(theirs, Never)) or theirs.instead:
        return ours == theirs
    joined = merge((*ours.banned, *theirs.banned))
    return ours == structs.replace(theirs, banned=joined, instead=ours.instead)


def _distinct(targets: tuple[Term, ...]) -> tuple[Term, ...]:
    unique = dict.fromkeys(targets)
    return tuple(
        each
        for each in unique
        if not isinstance(each, str) or unversioned(each) == each or unversioned(each) not in unique
    )


def _join(first: Action, second: Action) -> Action | None:
    if structs.replace(second, targets=first.targets) == first:
        return structs.replace(first, targets=_distinct(first.targets + second.targets))
    if len(first.conditions) == 1 == len(second.conditions):
        ours, theirs = first.conditions[0], second.conditions[0]
        if (
            structs.replace(second, conditions=(structs.replace(theirs, values=ours.values),))
            == first
        ):
            values = tuple(dict.fromkeys(ours.values + theirs.values))
            return structs.replace(first, conditions=(structs.replace(ours, values=values),))
    return None
