"""The result of drafting. Nothing in it is checked by an audit until it is pinned."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from grudgelab.adherence.backtest import Backtest
from grudgelab.adherence.results import RuleResult
from grudgelab.documents import JSON_VERSION
from grudgelab.errors import InputError
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    *("rule_id", "text", "drafted_by", "status", "predicate", "reason"),
    *("violations", "opportunities", "file", "line"),
)


class Status(StrEnum):
    DRAFTED = "drafted"
    DECLINED = "declined"
    """The model sees no safe check."""
    FAILED = "failed"
    SKIPPED = "skipped"
    """The budget was spent."""


@dataclass(frozen=True, repr=False)
class Draft:
    rule: RuleResult
    drafted_by: str
    status: Status
    reason: str
    """The model's, or why there is no draft."""
    backtest: Backtest | None = None

    @property
    def predicate(self) -> str | None:
        return self.backtest.predicate if self.backtest else None

    def pin(self) -> Path:
        """Save it to `grudgelab.toml`, marked as this model's. Read its backtest first."""
        if self.backtest is None:
            raise InputError(f"There is no draft for “{self.rule.text}”. {self.reason}")
        return self.backtest.pin(drafted_by=self.drafted_by)

    def _repr_html_(self) -> str:
        return Drafts(self.drafted_by, (self,), ())._repr_html_()

    def __repr__(self) -> str:
        return f"{self.rule.text}\n{self.status}: {self.backtest or self.reason}"


@dataclass(frozen=True, repr=False)
class Drafts:
    drafted_by: str
    results: tuple[Draft, ...]
    """One for each rule, those with a predicate first."""
    notes: tuple[str, ...]

    @cached_property
    def rules(self) -> "pd.DataFrame":
        from grudgelab.tables import table

        return table(list(map(_row, self.results)), _COLUMNS)

    @property
    def asked(self) -> list[Draft]:
        return [draft for draft in self.results if draft.status is not Status.SKIPPED]

    @property
    def headline(self) -> str:
        if not self.results:
            return "Nothing to draft: the compiler abstained on no concrete rule."
        found = Counter(draft.status for draft in self.results)
        counts = ", ".join(f"{found[status]:,} {status}" for status in Status if found[status])
        return f"{counted(len(self.results), 'rule')}: {counts}."

    @property
    def failure(self) -> str | None:
        """Set if there were rules to draft, and not one got a usable answer."""
        answered = any(d.status in (Status.DRAFTED, Status.DECLINED) for d in self.results)
        lost = self.results and not answered
        return f"Nothing was drafted. {self.results[0].reason}" if lost else None

    def to_json(self) -> str:
        summary = {"version": JSON_VERSION, "drafted_by": self.drafted_by, "notes": self.notes}
        rules = [
            _row(draft) | {"receipts": list(draft.backtest.receipts if draft.backtest else ())}
            for draft in self.results
        ]
        return msgspec.json.encode(summary | {"rules": rules}).decode()

    def _repr_html_(self) -> str:
        from grudgelab.reports.model_help import drafts_outline

        return drafts_outline(self).html()

    def __repr__(self) -> str:
        return "\n\n".join([*map(repr, self.results), self.headline, *self.notes])


def _row(draft: Draft) -> dict[str, Any]:
    rule, tried = draft.rule, draft.backtest
    counts = (tried.violations, tried.opportunities) if tried else (None, None)
    about = rule.rule_id, rule.text, draft.drafted_by, draft.status.value
    values = *about, draft.predicate, draft.reason, *counts, rule.file, rule.line
    return dict(zip(_COLUMNS, values, strict=True))
