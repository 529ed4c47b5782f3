"""Compiling a file's text once, and remembering the result between runs."""

from msgspec.structs import replace

from grudgelab.adherence.store import Store, digest
from grudgelab.events.redaction import scrub
from grudgelab.rules.corrections.model import Corrections
from grudgelab.rules.corrections.teaching import compile_taught
from grudgelab.rules.model import Rule


class Compiler:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._compiled: dict[tuple[str, str | None], list[Rule]] = {}

    def rules_in(self, text: str, teacher: Corrections | None) -> list[Rule]:
        """`teacher` is the corrections file whose `[knowledge]` applies."""
        known = text, teacher.path if teacher else None
        if known not in self._compiled:
            key = f"rules {digest(text, teacher and teacher.knowledge)}"
            rules = self._store.get(key, "", list[Rule])
            if rules is None:
                rules = _distinct(compile_taught(text, teacher))
                if all(scrub(rule.predicate) == rule.predicate for rule in rules if rule.predicate):
                    self._store.put(key, "", rules)
            self._compiled[known] = rules
        return self._compiled[known]


def _distinct(compiled: list[Rule]) -> list[Rule]:
    rules: dict[str, Rule] = {}
    for rule in compiled:
        heading, reason = rule.heading and scrub(rule.heading), rule.reason and scrub(rule.reason)
        text, left_out = scrub(rule.text), rule.left_out and scrub(rule.left_out)
        rule = replace(rule, text=text, heading=heading, reason=reason, left_out=left_out)
        # The same words can mean two things under two headings; a plain repeat is one rule.
        if rules.setdefault(rule.id, rule).predicate != rule.predicate:
            other = digest(rule.id, rule.predicate)[: len(rule.id)]
            rules.setdefault(other, replace(rule, id=other))
    return list(rules.values())
