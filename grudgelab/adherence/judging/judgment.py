"""The result of judging."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from grudgelab.adherence.judging.results import Finding, JudgedRule, JudgedSpan
from grudgelab.adherence.results import Receipt, frame
from grudgelab.documents import JSON_VERSION
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_UNANSWERED = (Finding.FAILED, Finding.SKIPPED)


@dataclass(frozen=True, repr=False)
class Judgment:
    """A model's opinion of a sample. It is no part of an audit's counts, score or gate."""

    judged_by: str
    results: tuple[JudgedRule, ...]
    """One for each rule, worst first."""
    all_spans: tuple[JudgedSpan, ...]
    remarks: tuple[str, ...]

    @cached_property
    def rules(self) -> "pd.DataFrame":
        return frame(self.results, JudgedRule)

    @cached_property
    def spans(self) -> "pd.DataFrame":
        """One row for each span, answered or not, with the `steps` that it holds."""
        return frame(self.all_spans, JudgedSpan).drop(columns="receipt")

    @cached_property
    def receipts(self) -> "pd.DataFrame":
        """One row for each judged violation."""
        rows = frame(self.evidence(), Receipt).drop(columns="standing")
        return rows.assign(judged_by=self.judged_by)

    def evidence(self) -> list[Receipt]:
        return [span.receipt for span in self.all_spans if span.receipt]

    @property
    def answered(self) -> int:
        return sum(span.finding not in _UNANSWERED for span in self.all_spans)

    @property
    def failure(self) -> str | None:
        """Set if there were spans to judge, and not one was answered."""
        lost = self.all_spans and not self.answered
        return f"Nothing was judged. {self.all_spans[0].reason}" if lost else None

    @property
    def notes(self) -> list[str]:
        """Whatever went unanswered or was left out."""
        causes = Counter((s.finding, s.reason) for s in self.all_spans if s.finding in _UNANSWERED)
        lost = [f"{counted(n, 'span')} {found}: {cause}" for (found, cause), n in causes.items()]
        return [*lost, *self.remarks]

    @property
    def headline(self) -> str:
        if not self.results:
            return "Nothing was judged: every rule has a predicate or a correction."
        found = Counter(span.finding for span in self.all_spans)
        counts = ", ".join(f"{found[finding]:,} {finding}" for finding in Finding if found[finding])
        sample = f"{counted(len(self.all_spans), 'span')} for {counted(len(self.results), 'rule')}"
        return f"Judged {self.answered:,} of {sample}{counts and ': '}{counts}."

    def to_json(self) -> str:
        summary = {"version": JSON_VERSION, "judged_by": self.judged_by, "notes": self.notes}
        body = {"rules": self.results, "spans": self.all_spans}
        return msgspec.json.encode(summary | body).decode()

    def to_markdown(self) -> str:
        from grudgelab.reports.model_help import judgment_outline

        return judgment_outline(self).markdown()

    def _repr_html_(self) -> str:
        from grudgelab.reports.model_help import judgment_outline

        return judgment_outline(self).html()

    def __repr__(self) -> str:
        return "\n".join([f"{self.judged_by}: {self.headline}", *self.notes])
