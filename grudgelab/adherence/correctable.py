"""The methods by which an audit, or a list of rules, is corrected."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Stale
from grudgelab.adherence.selecting import Located, holds, matching, select_one
from grudgelab.rules.corrections.model import FILE_NAME

if TYPE_CHECKING:
    from grudgelab.adherence.correcting import Corrector


class Correctable:
    """Each method saves to `grudgelab.toml` at once and gives its path. This value stays as it is.

    `rule` is an id, words from the rule's text, or one of `results`.
    """

    request: Request
    results: Sequence[Located]
    stale: Sequence[Stale]

    @property
    def corrections(self) -> str | None:
        """How much of this result is the user's doing, if any is."""
        counts = [f"{count:,} {what}" for what, count in self._correction_counts().items() if count]
        return f"Corrected by {FILE_NAME}: {', '.join(counts)}." if counts else None

    @property
    def remarks(self) -> list[str]:
        """What every report says about the corrections."""
        return [*filter(None, [self.corrections]), *map(str, self.stale)]

    def _correction_counts(self) -> dict[str, int]:
        states = Counter(rule.correction for rule in self.results)
        return {state: states[state] for state in ("pinned", "disabled", "added")}

    def pin(
        self,
        rule: str | Located,
        predicate: str | None = None,
        *,
        drafted_by: str | None = None,
        note: str | None = None,
    ) -> Path:
        """Check the rule by this predicate. With none, by the one that it has or was pinned to."""
        return self._corrector().pin(self._chosen(rule), predicate, drafted_by, note)

    def disable(self, rule: str | Located, *, note: str | None = None) -> Path:
        """Stop checking the rule. It is still listed, as not checked."""
        return self._corrector().disable(self._chosen(rule), note)

    def reset(self, rule: str | Located | Stale) -> Path:
        """Leave the rule to the compiler again. Words of a rule that is gone drop its entry."""
        if isinstance(rule, Stale):
            return self._corrector().forget(rule)
        if isinstance(rule, str) and rule.strip():
            lost = [stale for stale in self.stale if stale.now is None and holds(stale.was, rule)]
            exact = [stale for stale in lost if stale.was == rule]
            if exact or (len(lost) == 1 and not matching(self.results, rule)):
                return self.reset((exact or lost)[0])
        return self._corrector().reset(self._chosen(rule))

    def add_check(
        self, predicate: str, *, name: str | None = None, drafted_by: str | None = None
    ) -> Path:
        """Check something that no rule says."""
        return self._corrector().add_check(predicate, name, drafted_by)

    def _chosen(self, rule: str | Located) -> Located:
        return select_one(self.results, rule)

    def _corrector(self) -> "Corrector":
        from grudgelab.adherence.correcting import Corrector

        return Corrector(self.request)
