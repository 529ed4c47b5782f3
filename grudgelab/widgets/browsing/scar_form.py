"""Making a Scar of a step that broke no rule, so the form also asks what would be wrong."""

import os
from typing import TYPE_CHECKING, Any

import ipywidgets

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.browsing.entries import Entry
from grudgelab.adherence.results import Receipt, RuleResult
from grudgelab.adherence.selecting import is_added
from grudgelab.errors import InputError
from grudgelab.events.excerpts import excerpt
from grudgelab.reports.phrases import one_line
from grudgelab.widgets.scar_maker import ScarMaker, field

if TYPE_CHECKING:
    from grudgelab.reproducing import Reproduction

_OWN = "None: I will write a predicate"


class StepScarMaker(ScarMaker):
    children: tuple[ipywidgets.Widget, ...]

    def __init__(self) -> None:
        super().__init__()
        self.rule = ipywidgets.Dropdown(description="Rule")
        self.predicate = field("Predicate", 'never run "git push --force"')
        self.rules = field("Rules file", "Optional: CLAUDE.md")
        self.rule.observe(lambda change: self._fill_in(change.new or None), "value")
        self._asking = ipywidgets.Box([self.rule, self.predicate, self.rules])
        self.children = (self.heading, self._asking.add_class("gl-fields"), *self.children[1:])

    def offer(self, audit: Audit, receipt: Receipt) -> None:
        super().offer(audit, receipt)
        self._asking.layout.display = "none"

    def offer_step(self, audit: Audit, entry: Entry) -> None:
        def start(**options: Any) -> "Reproduction":
            from grudgelab.reproducing import reproduce

            if not (predicate := self.predicate.value.strip()):
                raise InputError("Choose a rule, or write the predicate that this step breaks.")
            rules = os.path.expanduser(self.rules.value.strip())
            options |= {"rules": rules or None, "roots": [os.path.dirname(rules)] if rules else []}
            options |= {"event_id": entry.event_id, "session_id": entry.session_id}
            return reproduce(entry.file, entry.line, predicate, **options)

        self._offer(start, excerpt(entry.text).text, entry.line)
        checked = [(one_line(r.text)[:100], r) for r in audit.results if r.predicate]
        self.rule.options = [(_OWN, ""), *checked]
        self.rule.index = self.rule.index or 0
        self._asking.layout.display = None
        self.predicate.focus()

    def _fill_in(self, rule: RuleResult | None) -> None:
        if rule:
            self.predicate.value = rule.predicate
            self.rules.value = "" if is_added(rule) else rule.file
