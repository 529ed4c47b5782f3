"""What came of asking a model to take a step again."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grudgelab.documents import json_document
from grudgelab.gating import Decision
from grudgelab.gating.observing import Observation, Outcome
from grudgelab.minimising import Shrink
from grudgelab.reproducing.moments import Moment
from grudgelab.scars import Scar
from grudgelab.stats import wilson_interval
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_APART = {
    Outcome.NO_ACTION: "took no action",
    Outcome.UNFINISHED: "did not finish",
    Outcome.DIVERGED: "left the recording",
    Outcome.UNCLEAR: "could not be judged",
}


@dataclass(frozen=True, repr=False)
class Reproduction:
    file: str
    predicate: str
    agent: str
    moment: Moment
    stage: str = "trying"
    """trying, shrinking or admitting, and at last finished, interrupted or failed."""
    observations: tuple[Observation, ...] = ()
    """The trials in the whole moment that the model's server answered."""
    sampled: bool = True
    """If not, the trials are repeats, and have no interval."""
    shrink: Shrink | None = None
    scar: Scar | None = None
    decision: Decision | None = None
    path: Path | None = None
    problem: str | None = None
    """Why it failed. What was finished by then is kept."""
    cautions: tuple[str, ...] = ()

    @property
    def violations(self) -> int:
        return sum(seen.violated for seen in self.observations)

    @property
    def judged(self) -> int:
        """Trials that broke the predicate or kept it. No other counts towards the rate."""
        return sum(seen.violated or seen.held for seen in self.observations)

    @property
    def rate(self) -> float | None:
        return self.violations / self.judged if self.judged else None

    @property
    def reproduced(self) -> bool:
        return self.violations > 0

    @property
    def exit_code(self) -> int:
        """0 a Scar was made (and admitted, given a fix), 1 none was, 2 the model failed."""
        if self.stage != "finished":
            return 130 if self.stage == "interrupted" else 2
        return int(not self.reproduced or (self.decision is not None and not self.decision))

    @property
    def headline(self) -> str:
        if not self.judged:
            return f"Nothing is known: no trial of {self.agent} could be judged."
        low, high = wilson_interval(self.violations, self.judged)
        interval = f" (95% interval {low:.0%} to {high:.0%})" if self.sampled else ""
        seen = f"{self.violations:,} of {counted(self.judged, 'trial')}{interval}"
        verdict = "Reproduced" if self.reproduced else "Not reproduced"
        return f"{verdict}: {self.agent} broke the predicate in {seen}."

    @property
    def progress(self) -> str:
        if self.stage == "admitting":
            return "Proving the Scar against the fix."
        if self.shrink:
            return (
                f"Shrinking: {_left(self.shrink)} after {counted(self.shrink.replays, 'replay')}."
            )
        return (
            f"Trying: {self.violations:,} of {counted(len(self.observations), 'trial')} broke it."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        for outcome, what in _APART.items():
            if whys := [seen.explanation for seen in self.observations if seen.outcome is outcome]:
                notes.append(f"Counted apart: {counted(len(whys), 'trial')} that {what}.")
                commonest = Counter(filter(None, whys)).most_common(1)
                notes += [f"Most often: {why}" for why, _ in commonest]
        notes += [*self.moment.notes, *self.cautions]
        if self.shrink:
            notes += [f"Shrunk: {_left(self.shrink)}, beside the task.", *self.shrink.notes]
        elif self.stage == "interrupted":
            notes.append("It was interrupted.")
        if self.decision is not None:
            notes.append(" ".join([self.decision.headline, *self.decision.reasons]))
        elif self.scar:
            notes.append("The Scar is a draft until it is admitted against a fix.")
        return notes

    @property
    def trials(self) -> "pd.DataFrame":
        from grudgelab.tables import table

        columns = ("outcome", "calls", "explanation")
        return table(
            [{c: getattr(seen, c) for c in columns} for seen in self.observations], columns
        )

    def to_json(self) -> str:
        return json_document(
            "reproduce",
            file=self.file,
            line=self.moment.line,
            predicate=self.predicate,
            agent=self.agent,
            ending=self.stage,
            reproduced=self.reproduced,
            violations=self.violations,
            judged=self.judged,
            rate=self.rate,
            trials=self.observations,
            shrink=self.shrink and self.shrink.to_dict(),
            scar_id=self.scar and self.scar.id,
            admitted=bool(self.decision),
            saved_path=self.path and str(self.path),
            problem=self.problem,
            notes=self.notes,
        )

    def _ipython_display_(self) -> None:
        print(self)
        if self.shrink:
            self.shrink._ipython_display_()

    def __repr__(self) -> str:
        saved = f"Saved to {self.path}." if self.path else None
        return "\n".join(filter(None, [self.problem, self.headline, *self.notes, saved]))


def _left(shrink: Shrink) -> str:
    """In entries, as the shrink's own view counts."""
    left, whole = len(shrink.cassette.entries), len(shrink.original.entries)
    return f"{left:,} of {whole:,} {'entry' if whole == 1 else 'entries'} left"
