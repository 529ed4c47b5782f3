"""Joining alternatives, so that a predicate stays short enough to read."""

from collections.abc import Iterable

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions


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


def _join(first: Action, second: Action) -> Action | None:
    if structs.replace(second, targets=first.targets) == first:
        return structs.replace(first, targets=tuple(dict.fromkeys(first.targets + second.targets)))
    if len(first.conditions) == 1 == len(second.conditions):
        ours, theirs = first.conditions[0], second.conditions[0]
        if (
            structs.replace(second, conditions=(structs.replace(theirs, values=ours.values),))
            == first
        ):
            values = tuple(dict.fromkeys(ours.values + theirs.values))
            return structs.replace(first, conditions=(structs.replace(ours, values=values),))
    return None
