"""Entering an audit's scans in the ledger. A session that has not changed costs one comparison."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec.structs import astuple

from grudgelab.adherence.binding import Binding
from grudgelab.adherence.counting import RuleCounts, standing_of, unaware_of
from grudgelab.adherence.ledger.contents import Contents, Keeper
from grudgelab.adherence.ledger.entering import Scanned
from grudgelab.adherence.ledger.file import DamagedLedgerError, LedgerFile, opened, own_path
from grudgelab.adherence.ledger.gaps import Gaps
from grudgelab.adherence.ledger.readings import settled
from grudgelab.adherence.ledger.records import Citation, Findings, Part, Reading, Version, rule_of
from grudgelab.adherence.ledger.versions import RulesNow
from grudgelab.adherence.results import Standing
from grudgelab.adherence.rulebooks import Rulebook
from grudgelab.adherence.scan import Quote, Scan
from grudgelab.adherence.store import digest, engine_stamp
from grudgelab.errors import InputError
from grudgelab.events.redaction import scrub
from grudgelab.rules.model import Origin
from grudgelab.transcripts.sessions import SessionFiles

Reread = Callable[[str, Origin], Rulebook | None]
"""Gives a rule file as it is now, if it is still there."""


class Recorder:
    def __init__(self, sessions: Sequence[Scanned], *, named_rules: bool) -> None:
        self._rules, self._excuses = RulesNow(named=named_rules), RuleCounts().excuses
        self._keys: dict[Rulebook, list[str]] = {}
        self._sessions: dict[str, tuple[str, Scanned]] = {}
        stamps: dict[int, str] = {}  # Sessions that load the same files share one list.
        for scanned in sessions:
            files, bindings, scan = scanned
            if id(bindings) not in stamps:
                stamps[id(bindings)] = digest(engine_stamp(), self._described(bindings))
            if scan.ids:
                self._sessions[digest(files.key)] = stamps[id(bindings)] + files.stamp, scanned

    def _described(self, value: object) -> object:
        """All of a binding that could change what is recorded, the same in every process."""
        if isinstance(value, Rulebook):
            if value not in self._keys:
                self._keys[value] = self._rules.add(value)
            return self._keys[value], list(value.checks), value.file.origin, value.dates
        if isinstance(value, Binding | list | tuple):
            parts = astuple(value) if isinstance(value, Binding) else value
            return list(map(self._described, parts))
        return value

    def in_memory(self) -> Contents:
        sources = {key: [self._reading(*scanned)] for key, (_, scanned) in self._sessions.items()}
        used = {key for keys in self._keys.values() for key in keys}
        return {"": Keeper(_person(), sources, self._rules.changes({}, used))}

    def record(self, reread: Reread) -> list[str]:
        """Gives a note if it could not be done. An audit never fails for its ledger."""
        path = own_path()
        try:
            if self._is_behind(reread):
                with opened(path, writing=True) as ledger:
                    self._write(ledger)
        except DamagedLedgerError as error:
            with suppress(OSError):
                kept = path.replace(path.with_suffix(f".damaged-{time.time_ns()}"))
                return [f"{error} It is now {kept.name}, and the next audit starts a new ledger."]
            return [f"The ledger was not updated. {error}"]
        except InputError as error:
            return [f"The ledger was not updated. {error}"]
        return []

    def _is_behind(self, reread: Reread) -> bool:
        if not os.path.exists(own_path()):
            return bool(self._sessions)
        with opened(own_path()) as ledger:
            keeper = ledger.own_keeper() or ""
            stamps, versions = ledger.stamps(keeper), ledger.versions(keeper)
        self._look_at_unused_files(versions.values(), reread)
        return bool(self._changed(stamps) or self._rules.changes(versions, ()))

    def _look_at_unused_files(self, versions: Iterable[Version], reread: Reread) -> None:
        """A correction must reach a project whose transcripts have all been deleted."""
        files = {v.file: v.origin for v in versions if not (v.named or self._rules.named)}
        for path, origin in files.items():
            if path not in self._rules.files and (book := reread(path, Origin(origin))):
                self._rules.add(book)

    def _changed(self, stamps: dict[str, str]) -> list[str]:
        return [key for key, (stamp, _) in self._sessions.items() if stamps.get(key) != stamp]

    def _write(self, ledger: LedgerFile) -> None:
        if (keeper := ledger.own_keeper()) is None:
            ledger.add_keeper(keeper := os.urandom(8).hex(), _person(), own=True)
        stamps, gaps = ledger.stamps(keeper), Gaps(ledger.gaps())
        used: set[str] = set()
        for key in self._changed(stamps):
            stamp, scanned = self._sessions[key]
            reading = self._reading(*scanned)
            earlier = ledger.readings(keeper, key) if key in stamps else []
            if earlier:
                self._follow(earlier, reading)
            if new := gaps.leave([reading]):
                used.update(reading.held_to)
            ledger.put_source(keeper, key, stamp, settled(earlier + new) if earlier else new)
        ledger.put_versions(keeper, self._rules.changes(ledger.versions(keeper), used))

    def _follow(self, earlier: list[Reading], reading: Reading) -> None:
        """It comes later whatever the clock says, and does not undo a correction that is lost."""
        reading.recorded = max(reading.recorded, earlier[-1].recorded + timedelta(microseconds=1))
        for key in list(filter(self._rules.is_from_memory, reading.held_to)):
            others = (own for before in earlier for own in before.held_to if own != key)
            if rule_of(key) in map(rule_of, others):
                reading.held_to.remove(key)
                reading.findings.pop(key, None)

    def _reading(self, files: SessionFiles, bindings: list[Binding], scan: Scan) -> Reading:
        reading = Reading(
            agent=scan.stretches[0].agent or files.format,
            recorded=self._rules.now,
            source_stamp=files.stamp,
            modified=None if scan.lineage.first else _modified(files.paths[0]),
            precedence=scan.lineage.precedence(),
            ids=scan.ids,
            parts=[Part(s.start, s.session_id, s.project) for s in scan.stretches],
            packed_times=scan.packed_times,
            packed_settings=scan.packed_settings,
            held_to=[],
            excused={},
            findings={},
        )
        for binding in bindings:
            self._enter(reading, files, binding, scan)
        return reading

    def _enter(self, reading: Reading, files: SessionFiles, binding: Binding, scan: Scan) -> None:
        book, excuses = binding.book, self._excuses(binding, scan)
        unaware = unaware_of(book.file, frozenset(scan.uninstructed))
        reading.held_to += self._keys[book]
        for (rule, check), key in zip(book.checked, self._keys[book], strict=True):
            if excuse := excuses.get(rule.id):
                reading.excused[key] = excuse
            if found := scan.checks.get(check):
                kept = found.kept
                if unaware and not excuse:
                    kept = [event for event in kept if event not in unaware]
                citations = [
                    _citation(quote, standing_of(quote, book.file, excuse, unaware), files)
                    for quote in found.quotes
                ]
                reading.findings[key] = Findings(kept, citations)


def _citation(quote: Quote, standing: Standing, files: SessionFiles) -> Citation:
    excerpt = quote.excerpt
    return Citation(
        event=quote.event,
        standing=standing,
        provisional=quote.provisional,
        file=files.paths[quote.file],
        line=quote.line,
        tool=quote.tool,
        outcome=quote.outcome,
        excerpt=excerpt.text,
        mark_start=excerpt.start,
        mark_end=excerpt.end,
        why=quote.why,
    )


def _modified(path: str) -> datetime | None:
    with suppress(OSError):
        return datetime.fromtimestamp(os.path.getmtime(path), UTC)
    return None


def _person() -> str:
    return scrub(os.environ.get("USER") or os.environ.get("USERNAME") or "me")
