"""The predicate language as a tree. `str(node)` is text that parses back to an equal tree."""

import json
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from msgspec import Struct


class Verb(StrEnum):
    RUN = "run"
    EDIT = "edit"
    CREATE = "create"
    DELETE = "delete"
    READ = "read"
    STAGE = "stage"
    SAY = "say"
    CALL = "call"


class Operator(StrEnum):
    HAS = "has"
    LACKS = "lacks"
    LONGER_THAN = "longer than"
    EQUALS = "="
    CONTAINS = "~"
    UNDER = "under"
    NOT_UNDER = "not under"


class Name(Struct, frozen=True):
    """A bare word: an entry of the vocabulary, or a tool."""

    word: str

    def __str__(self) -> str:
        return self.word


class Regex(Struct, frozen=True):
    source: str

    def __str__(self) -> str:
        return f"regex {_show(self.source)}"


Term = str | Name | Regex


def _show(value: Any) -> str:
    return str(value) if isinstance(value, Name | Regex) else json.dumps(value, ensure_ascii=False)


def _either(values: tuple[Any, ...]) -> str:
    return " or ".join(map(_show, values))


class Condition(Struct, frozen=True):
    field: str
    operator: Operator
    values: tuple[Any, ...]
    """Alternative terms for `has` and `lacks`; one JSON value for the other operators."""

    def __str__(self) -> str:
        field = self.field if self.field.isascii() and self.field.isidentifier() else None
        return f"{field or _show(self.field)} {self.operator} {_either(self.values)}"


class Action(Struct, frozen=True):
    verb: Verb
    targets: tuple[Term, ...]
    exceptions: tuple[Term, ...] = ()
    conditions: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        text = f"{self.verb} {_either(self.targets)}"
        if self.exceptions:
            text += f" except {_either(self.exceptions)}"
        if self.conditions:
            text += f" where {' and '.join(map(str, self.conditions))}"
        return text


Actions = tuple[Action, ...]
"""Alternatives: any one of them will do."""


def _clause(keyword: str, actions: Actions) -> str:
    return f"{keyword} {', or '.join(map(str, actions))}" if actions else ""


class Never(Struct, frozen=True):
    banned: Actions
    instead: Actions = ()
    """The remedy: doing it counts as keeping the rule."""
    asked: tuple[Term, ...] = ()
    """What the user must have asked for to lift the ban."""
    escape: Condition | None = None
    """A stated escape hatch: its uses are counted apart."""
    undone: bool = False
    """Added text is forgiven if it is taken out again before a commit."""

    def __str__(self) -> str:
        text = _clause("never", self.banned) + _clause(", instead", self.instead)
        if self.asked:
            text += f" unless asked to {_either(self.asked)}"
        if self.escape:
            text += f" unless {self.escape}"
        return text + (" unless undone" if self.undone else "")


class Before(Struct, frozen=True):
    required: Actions
    trigger: Actions
    since: Actions = ()
    """What makes an earlier run of the required action stale."""
    successfully: bool = False
    only_if_stale: bool = False
    """Nothing is due until something in `since` has happened."""

    def __str__(self) -> str:
        must = _clause("must successfully" if self.successfully else "must", self.required)
        since = _clause(" if" if self.only_if_stale else " since", self.since)
        return must + _clause(" before", self.trigger) + since


class After(Struct, frozen=True):
    required: Actions
    trigger: Actions

    def __str__(self) -> str:
        return _clause("must", self.required) + _clause(" after", self.trigger)


class AllOf(Struct, frozen=True):
    parts: tuple["Predicate", ...]

    def __str__(self) -> str:
        return f"all_of({'; '.join(map(str, self.parts))})"


Predicate = Never | Before | After | AllOf


def without_groups(predicate: Predicate) -> Iterator[Never | Before | After]:
    if isinstance(predicate, AllOf):
        for part in predicate.parts:
            yield from without_groups(part)
    else:
        yield predicate
