"""Applying corrections to rules, and keeping track of those whose rule has changed."""

import os
from collections.abc import Callable, Iterable, Sequence

from grudgelab.adherence.results import Stale
from grudgelab.adherence.store import digest
from grudgelab.events.redaction import scrub
from grudgelab.rules.corrections.matching import corrected, match, owners, words_of
from grudgelab.rules.corrections.model import Correction, Corrections, Entry, State
from grudgelab.rules.finding.disk import Disk
from grudgelab.rules.model import Kind, Origin, Rule, RuleFile

Corrected = tuple[list[Rule], dict[str, Correction]]
"""The rules as corrected, and the corrections by rule id."""


class Applier:
    """An entry is adrift when its own file no longer has its words."""

    def __init__(self, rules_of: Callable[[RuleFile], list[Rule]]) -> None:
        self._rules_of = rules_of
        self._adrift: dict[str, list[Entry]] = {}
        self._heirs: dict[Entry, tuple[RuleFile, Rule]] = {}
        self._loaded: set[str] = set()

    def apply(self, file: RuleFile, governing: Sequence[Corrections]) -> Corrected:
        rules, path = self._rules_of(file), os.path.realpath(file.path)
        self._loaded.add(path)
        own = [e for corrections in governing for e in corrections.rules if e.rule_file == path]
        adrift = [entry for corrections in governing for entry in self._adrift_in(corrections)]
        found, lost = match(rules, path, own, adrift), set(adrift)
        for rule in rules:
            entry = found[rule.id].entry if rule.id in found else None
            if entry in lost and entry and (entry.rule_file == path or entry not in self._heirs):
                self._heirs[entry] = file, rule
        return [corrected(rule, found.get(rule.id)) for rule in rules], found

    def stale(self) -> list[Stale]:
        return [self._stale(entry) for entry in self._concerning() if entry.decides]

    def notes(self) -> list[str]:
        return [
            f"Skipped the marks at {entry.file}:{entry.line}: no rule reads like theirs any more."
            for entry in self._concerning()
            if not (entry.decides or entry in self._heirs)
        ]

    def _concerning(self) -> Iterable[Entry]:
        """An entry for a file that is there, but was not loaded, is another audit's business."""
        for _, entries in sorted(self._adrift.items()):
            for entry in sorted(entries, key=lambda entry: entry.line):
                path = entry.rule_file or ""
                if entry in self._heirs or path in self._loaded or not os.path.isfile(path):
                    yield entry

    def _stale(self, entry: Entry) -> Stale:
        predicate = None if entry.disabled else entry.predicate and scrub(entry.predicate)
        then = entry.file, entry.line, predicate, scrub(entry.text)
        if entry not in self._heirs:
            return Stale(*then, None, entry.rule_file or "", None)
        file, rule = self._heirs[entry]
        return Stale(*then, rule.text, file.path, rule.line)

    def _adrift_in(self, corrections: Corrections) -> list[Entry]:
        """Each entry's own file is read, loaded or not, to tell a moved rule from a repeat."""
        if corrections.path not in self._adrift:
            adrift, disk = self._adrift.setdefault(corrections.path, []), Disk()
            for path in dict.fromkeys(entry.rule_file or "" for entry in corrections.rules):
                entries = [entry for entry in corrections.rules if entry.rule_file == path]
                if source := disk.source(path):
                    rules = self._rules_of(RuleFile(path, source.text, Origin.NAMED))
                    adrift += [e for e, owning in owners(entries, rules).items() if not owning]
                elif not path.endswith(".local.md"):  # Only its author's machine has that.
                    adrift += entries
        return self._adrift[corrections.path]


def added_rules(corrections: Corrections) -> Corrected:
    """Each check with no prose, as a rule whose text is its name."""
    rules, found = [], {}
    for entry in corrections.checks:
        rule_id = digest("check", words_of(entry.text))[:12]
        found[rule_id] = Correction(entry, State.DISABLED if entry.disabled else State.ADDED)
        rule = Rule(rule_id, scrub(entry.text), entry.line, None, Kind.UNRECOGNISED)
        rules.append(corrected(rule, found[rule_id]))
    return rules, found
