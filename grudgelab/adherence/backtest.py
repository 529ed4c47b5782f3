"""The result of trying a predicate on a history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, overload

from msgspec.structs import replace

from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Receipt, RuleResult, Stale, frame
from grudgelab.documents import json_document
from grudgelab.events.excerpts import excerpt
from grudgelab.predicates.conditions import Hit
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd


class Receipts(Sequence[Receipt]):
    """By time. Each is quoted and scrubbed when it is asked for, since a rough draft has many."""

    def __init__(self, receipts: list[Receipt], hits: Mapping[tuple[str, str], Hit]) -> None:
        """`hits` are by file and event id, for the receipts that have no excerpt yet."""
        self._receipts, self._hits = receipts, hits

    def __len__(self) -> int:
        return len(self._receipts)

    @overload
    def __getitem__(self, index: int) -> Receipt: ...
    @overload
    def __getitem__(self, index: slice) -> "Receipts": ...
    def __getitem__(self, index: int | slice) -> "Receipt | Receipts":
        if isinstance(index, slice):
            return Receipts(self._receipts[index], self._hits)
        receipt = self._receipts[index]
        if (hit := self._hits.get((receipt.file, receipt.event_id))) is None:
            return receipt
        quoted = excerpt(hit.text, hit.start, hit.end)
        return replace(receipt, excerpt=quoted.text, mark_start=quoted.start, mark_end=quoted.end)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'receipt')}>"


@dataclass(frozen=True, repr=False)
class Backtest:
    """What an audit would report of a rule if this predicate were pinned to it."""

    request: Request
    predicate: str
    rule: RuleResult | None
    """The rule with its present predicate. None if the predicate was tried on its own."""
    result: RuleResult
    """The rule with this predicate."""
    receipts: Sequence[Receipt]
    """One for each violation."""
    set_aside: Sequence[Receipt]
    newly_caught: Sequence[Receipt]
    no_longer_caught: Sequence[Receipt]
    """Violations of the present predicate that are none of this one."""
    still_caught: Sequence[Receipt]
    notes: Sequence[str]
    stale: Sequence[Stale]

    @property
    def violations(self) -> int:
        return self.result.violations

    @property
    def opportunities(self) -> int:
        """With none, the predicate never came up, and no violations show nothing."""
        return self.result.opportunities

    @property
    def lists(self) -> dict[str, Sequence[Receipt]]:
        """Each receipt once, under the title that reports give it."""
        if self.rule is None or self.rule.predicate is None:
            return {"Caught": self.receipts, "Set aside": self.set_aside}
        return {
            "Newly caught": self.newly_caught,
            "No longer caught": self.no_longer_caught,
            "Still caught": self.still_caught,
            "Set aside": self.set_aside,
        }

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each violation of either predicate, with its `change`: new, same or gone."""
        new = {receipt.event_id for receipt in self.newly_caught}
        rows = [*self.receipts, *self.no_longer_caught]
        changes = ["new" if receipt.event_id in new else "same" for receipt in self.receipts]
        changes += ["gone"] * len(self.no_longer_caught)
        return frame(rows, Receipt).drop(columns="standing").assign(change=changes)

    @property
    def headline(self) -> str:
        came_up = f"It came up {counted(self.opportunities, 'time')}"
        found = f"{came_up}, with {counted(self.violations, 'violation')}."
        found = self.result.reason or found
        if self.rule is None or self.rule.predicate is None:
            return found
        new, gone = len(self.newly_caught), len(self.no_longer_caught)
        return f"{found} {new:,} newly caught, {gone:,} no longer caught."

    def pin(self, *, drafted_by: str | None = None) -> Path:
        """Save it to `grudgelab.toml`: for its rule, or else as a check with no prose."""
        from grudgelab.adherence.correcting import Corrector

        if self.rule is None:
            return Corrector(self.request).add_check(self.predicate, None, drafted_by)
        return Corrector(self.request).pin(self.rule, self.predicate, drafted_by, None)

    def to_json(self) -> str:
        return json_document(
            "backtest",
            notes=self.notes,
            stale=self.stale,
            rule=self.rule,
            result=self.result,
            newly_caught=list(self.newly_caught),
            no_longer_caught=list(self.no_longer_caught),
            still_caught=list(self.still_caught),
            set_aside=list(self.set_aside),
        )

    def _repr_html_(self) -> str:
        from grudgelab.widgets.display import backtest_html

        return backtest_html(self)

    def __repr__(self) -> str:
        return f"{self.result.predicate}\n{self.headline}"
