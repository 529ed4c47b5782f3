"""What a corrections file holds, and what it does to a rule."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

FILE_NAME = "grudgelab.toml"
VERSION = 1


class Entry(Struct, frozen=True, kw_only=True):
    """A `[[rule]]`, or with no `rule_file` a `[[check]]`."""

    file: str
    line: int
    rule_file: str | None
    """Its real path."""
    text: str
    """The prose that it was made for, or a check's name."""
    heading: str | None = None
    """Tells apart two rules with the same words."""
    predicate: str | None = None
    disabled: bool = False
    drafted_by: str | None = None
    note: str | None = None
    wrong: tuple[str, ...] = ()
    """The event ids of receipts that are marked as wrong."""

    @property
    def decides(self) -> bool:
        """Whether it says how the rule is checked, and so can go stale."""
        return self.disabled or self.predicate is not None


class Corrections(Struct, frozen=True):
    path: str
    rules: list[Entry]
    checks: list[Entry]
    knowledge: dict[str, Any]
    knowledge_line: int


class State(StrEnum):
    PINNED = "pinned"
    DISABLED = "disabled"
    STALE = "stale"
    """It was pinned or disabled when it read differently, and is not checked until reviewed."""
    ADDED = "added"
    """A check with no prose."""


class Correction(Struct, frozen=True):
    """An entry as it applies to one rule."""

    entry: Entry
    state: State | None
    """None if it only marks receipts."""
