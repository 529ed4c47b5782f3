"""The values that an audit is made of. All their text is scrubbed."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from grudgelab.events.excerpts import Excerpt

if TYPE_CHECKING:
    import pandas as pd

CAST_DB = "cast.db"
"""Starts the event id of a receipt that comes from that log, and has no transcript."""


class Verdict(StrEnum):
    VIOLATED = "violated"
    PASSED = "passed"
    ASLEEP = "asleep"
    NOT_CHECKED = "not checked"
    UNENFORCEABLE = "unenforceable"


class Standing(StrEnum):
    """Only the first is held against the agent."""

    VIOLATION = "violation"
    SANCTIONED = "sanctioned"
    """It used the rule's own escape hatch."""
    BEFORE = "before"
    """The session ran before the rule was written."""
    NOT_LOADED = "not loaded"
    """The agent had not been shown the rule."""
    OVERRULED = "overruled"
    """A file nearer to the work told the agent the opposite."""
    WRONG = "marked wrong"
    """The user has marked it as no violation."""
    EARLIER_CHECK = "earlier check"
    """In the ledger: it was found by a predicate that has since been changed or disabled."""


class Receipt(Struct, frozen=True, gc=False):
    rule_id: str
    session_id: str
    file: str
    line: int
    timestamp: datetime | None
    excerpt: str
    outcome: str | None
    """Of the call; None for a reply."""
    stopped: bool
    """The call was refused or cut off: the agent tried, and may not have done it."""
    why: str | None
    mark_start: int
    mark_end: int
    """The offending text is excerpt[mark_start:mark_end]."""
    tool: str | None
    event_id: str
    subagent: str | None
    project: str | None
    standing: Standing
    agent: str | None = None

    @property
    def parts(self) -> tuple[str, str, str]:
        """The excerpt before the offending text, that text, and the rest."""
        return Excerpt(self.excerpt, self.mark_start, self.mark_end).parts


class RuleResult(Struct, frozen=True):
    rule_id: str
    text: str
    predicate: str | None
    verdict: Verdict
    violations: int
    opportunities: int
    rate: float | None
    """None without opportunities: a rule that never came up has not been obeyed."""
    rate_low: float | None
    rate_high: float | None
    """The 95% Wilson interval of the rate."""
    stopped: int
    """How many of the violations were refused or cut off."""
    sanctioned: int
    unclear: int
    not_loaded: int
    overruled: int
    before_violations: int
    before_opportunities: int
    sessions: int
    """In how many sessions the rule was in the agent's context."""
    tokens: int
    token_rent: int
    """Estimated: a quarter of the rule's characters, times its sessions."""
    kind: str
    reason: str | None
    """Why it has no verdict of violated or passed."""
    file: str
    line: int
    heading: str | None
    origin: str
    correction: str | None = None
    """What `grudgelab.toml` does to it: pinned, disabled, stale or added."""
    drafted_by: str | None = None
    """The model that drafted its pinned predicate."""
    marked_wrong: int = 0
    left_out: str | None = None
    """What its predicate leaves unchecked of its bans."""


class Stale(Struct, frozen=True):
    """An entry of `grudgelab.toml` whose rule no longer reads as it did, or is not where it was."""

    file: str
    line: int
    predicate: str | None
    """None if it disabled the rule."""
    was: str
    now: str | None
    """The rule that it most likely belongs to, if any is alike."""
    rule_file: str
    rule_line: int | None

    def __str__(self) -> str:
        lead = f"Stale correction at {self.file}:{self.line}: it was made for “{self.was}”"
        if self.now is None:
            return f"{lead}, which is no longer in {self.rule_file}. Reset it."
        place, advice = f"{self.rule_file}:{self.rule_line}", "pin, disable or reset it"
        if self.now == self.was:
            moved = f"{lead} in another file or section, and that is now at {place}"
            return f"{moved}. It is not checked until you {advice}."
        return f"{lead}, and {place} reads “{self.now}”. That is not checked until you {advice}."

    def is_about(self, file: str, text: str) -> bool:
        return (self.rule_file, self.now) == (file, text)


class Cell(Struct, frozen=True, gc=False):
    """One rule in one session in which it came up."""

    rule_id: str
    session_id: str
    status: str
    violations: int
    opportunities: int


class Session(Struct, gc=False):
    session_id: str
    project: str | None
    started: datetime | None
    events: int
    """The agent's calls and replies that were counted."""
    file: str
    agent: str | None = None


class Score(Struct, frozen=True):
    value: float | None
    """0 to 100: the share of opportunities kept, averaged over the rules that came up."""
    graded_rules: int
    rules: int

    def __str__(self) -> str:
        if self.value is None:
            return "No score: no checked rule came up"
        return f"Score {self.value:g} of 100, resting on {self.graded_rules} of {self.rules} rules"


def frame(rows: Sequence[Struct], shape: type[Struct]) -> "pd.DataFrame":
    from grudgelab.tables import struct_table

    return struct_table(rows, shape)
