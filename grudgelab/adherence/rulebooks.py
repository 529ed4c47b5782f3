"""An instruction file's rules, ready to be checked."""

from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from grudgelab.adherence.store import Store, digest
from grudgelab.events.paths import resolve
from grudgelab.events.redaction import scrub
from grudgelab.predicates.checks import Check
from grudgelab.rules.model import Kind, Origin, Rule, RuleFile


@dataclass(frozen=True, eq=False)
class Rulebook:
    file: RuleFile
    rules: list[Rule]
    dates: dict[str, datetime] = field(default_factory=dict)
    """By rule id: the time before which the rule is known not to have existed."""
    checks: dict[str, Check] = field(default_factory=dict, init=False)
    checked: list[tuple[Rule, str]] = field(default_factory=list, init=False)
    """Each rule that has a predicate, with the key of its check."""

    def __post_init__(self) -> None:
        root, scope = self.file.root and resolve(self.file.root), self.file.scope
        for rule in self.rules:
            if rule.predicate:
                key = digest(rule.predicate, root, scope)
                self.checks[key] = Check(rule.predicate, root, scope)
                self.checked.append((rule, key))


class Library:
    """Compiles and dates each file once, and remembers both between runs."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._compiled: dict[str, list[Rule]] = {}
        self._books: dict[RuleFile, Rulebook] = {}

    def book(self, file: RuleFile) -> Rulebook:
        if file not in self._books:
            rules = [rule for rule in self.rules_in(file.text) if rule.kind is not Kind.DESCRIPTION]
            dated = file.origin is not Origin.NAMED and any(rule.predicate for rule in rules)
            self._books[file] = Rulebook(file, rules, self._dates(file) if dated else {})
        return self._books[file]

    def rules_in(self, text: str) -> list[Rule]:
        if text not in self._compiled:
            key = f"rules {digest(text)}"
            rules = self._store.get(key, "", list[Rule])
            if rules is None:
                rules = _compile(text)
                if all(scrub(rule.predicate) == rule.predicate for rule in rules if rule.predicate):
                    self._store.put(key, "", rules)
            self._compiled[text] = rules
        return self._compiled[text]

    def _dates(self, file: RuleFile) -> dict[str, datetime]:
        from grudgelab.rules.dating import history_stamp, rule_dates  # Named rules need no git.

        if (stamp := history_stamp(file.path)) is None:
            return {}
        return self._store.remember(
            f"dates {file.path}",
            digest(stamp, file.text),
            dict[str, datetime],
            lambda: rule_dates(file.path, file.text, self.rules_in),
        )


def _compile(text: str) -> list[Rule]:
    from grudgelab.rules.compiler import compile_rules  # Slow to import, and seldom needed twice.

    rules: dict[str, Rule] = {}
    for rule in compile_rules(text):
        heading, reason = rule.heading and scrub(rule.heading), rule.reason and scrub(rule.reason)
        rule = replace(rule, text=scrub(rule.text), heading=heading, reason=reason)
        # The same words can mean two things under two headings; a plain repeat is one rule.
        if rules.setdefault(rule.id, rule).predicate != rule.predicate:
            other = digest(rule.id, rule.predicate)[: len(rule.id)]
            rules.setdefault(other, replace(rule, id=other))
    return list(rules.values())
