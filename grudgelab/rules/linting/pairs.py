"""A rule in its file, and what lets two of them be compared."""

import re
from dataclasses import dataclass
from functools import cached_property

from grudgelab.rules.finding.disk import is_inside
from grudgelab.rules.linting.claims import CUES
from grudgelab.rules.linting.results import Check, Finding, Severity
from grudgelab.rules.linting.survey import Survey, Surveyed
from grudgelab.rules.model import Rule

MOST_COMPARED = 50
"""Of the earlier rules on one subject, so that the time stays linear."""


@dataclass(eq=False)
class Placed:
    file: Surveyed
    rule: Rule

    @cached_property
    def words(self) -> str:
        return " ".join(re.sub(r"^\W+|\*\*|`|[.!;]\s*$", "", self.rule.text).casefold().split())

    @cached_property
    def occasion(self) -> str | None:
        """Its heading and outer items, where they limit it to a part of the project or the work."""
        above = filter(CUES["narrowing"].search, (self.rule.heading or "", *self.outer_items))
        return "\n".join(above).casefold() or None

    @property
    def outer_items(self) -> tuple[str, ...]:
        return self.file.nesting.get(self.rule.line, ())

    def finding(
        self, check: Check, severity: Severity, message: str, other: "Placed", subject: str | None
    ) -> Finding:
        here, there = (self.file.path, self.rule.line), (other.file.path, other.rule.line)
        return Finding(check, severity, *here, message, subject, *there)


def placed(survey: Survey) -> list[Placed]:
    """Those that load most widely come first, so that the finding falls on the narrower rule."""
    ordered = sorted(
        survey.files.values(), key=lambda file: (file.loads != "always", -len(file.routes))
    )
    return [Placed(file, rule) for file in ordered for rule in file.rules]


def load_alike(one: Surveyed, other: Surveyed) -> bool:
    """Whether they speak for the same folder, on the same occasions."""
    if one is other:
        return True
    on_request = one.activation.on_request or other.activation.on_request
    return not on_request and (one.root, one.scope) == (other.root, other.scope)


def surrounds(outer: Surveyed, inner: Surveyed) -> bool:
    """Whether the first is in force wherever the second is."""
    if outer.loads == "on request" or outer.scope not in ((), ("**",)):
        return False
    return outer.root is None or bool(inner.root and is_inside(inner.root, outer.root))
