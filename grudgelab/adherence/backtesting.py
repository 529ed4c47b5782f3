"""Trying one predicate after another on a history that is read once."""

from dataclasses import replace as replace_field
from itertools import count
from weakref import WeakValueDictionary

from msgspec.structs import replace

from grudgelab.adherence import auditing
from grudgelab.adherence.backtest import Backtest, Receipts
from grudgelab.adherence.binding import Binding
from grudgelab.adherence.checking import lone_book
from grudgelab.adherence.counting import Counted, RuleCounts
from grudgelab.adherence.grading import grade_rule
from grudgelab.adherence.loaded import LoadedSession, load_session
from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Receipt, RuleResult, Standing
from grudgelab.adherence.retrying import Hits, Retrial
from grudgelab.adherence.rulebooks import Rulebook
from grudgelab.adherence.scan import Opportunities
from grudgelab.adherence.scanning import packed
from grudgelab.adherence.scans import Job
from grudgelab.adherence.selecting import changed, is_added, own_id, select_one
from grudgelab.adherence.workers import run_scans
from grudgelab.errors import InputError
from grudgelab.predicates.footprints import may_come_up
from grudgelab.predicates.parser import parse
from grudgelab.predicates.routing import reads_results
from grudgelab.rules.corrections.model import State
from grudgelab.transcripts.progress import reading_bar
from grudgelab.transcripts.sessions import SessionFiles

MEMORY_BYTES = 500_000_000

# An audit that is run again finds here what the one before it has loaded, while that lives.
_IN_MEMORY: WeakValueDictionary[SessionFiles, LoadedSession] = WeakValueDictionary()

_Trials = list[tuple[Counted, Binding]]


class Backtester:
    """Holds the latest sessions that fit in `memory` bytes. It reads the others for each try."""

    def __init__(self, request: Request, memory: int = MEMORY_BYTES) -> None:
        self._request, self._trail = request, auditing.Trail()
        self.audit = auditing.run(replace_field(request, rule=None), trail=self._trail)
        """Of the very events that are loaded, though a live session may have grown since."""
        if not self._trail:
            raise InputError(self.audit.problem)
        self._loaded: dict[str, tuple[LoadedSession, dict[str, int]]] = {}
        if memory:
            self._load(memory)

    def _load(self, room: int) -> None:
        with reading_bar(sum(counted.files.size for counted, _ in self._trail)) as advance:
            for counted, _ in reversed(self._trail):
                files = counted.files
                session = _IN_MEMORY.get(files) or load_session(files, room)
                if session and session.size <= room and session.ids() == counted.scan.ids:
                    room -= session.size
                    _IN_MEMORY[files] = session
                    positions = dict(zip(counted.scan.ids, count(), strict=False))
                    self._loaded[files.key] = session, positions
                advance(files.size)

    def run(self, predicate_text: str, rule: str | RuleResult | None) -> Backtest:
        predicate = str(parse(predicate_text))
        present = None if rule is None else self._present(rule)
        trials = self._trials(predicate, present)
        counts, hits = RuleCounts(), Hits()
        loaded = () if reads_results(predicate) else self._loaded  # It is kept without output.
        found = self._read_again([t for t in trials if t[0].files.key not in loaded])
        retrials: dict[str, Retrial] = {}
        for counted, binding in trials:
            ((key, check),) = binding.book.checks.items()
            if counted.files.key in loaded:
                retrial = retrials.get(key) or retrials.setdefault(key, Retrial(check))
                found[counted.files.key] = self._retry(retrial, counted.files, hits)
            counts.add(counted, binding, {key: found.pop(counted.files.key, None)})
        (total,) = counts.rules.values()
        graded = grade_rule(total, present.rule_id if present else total.rule.id)
        result = graded.result
        if present:
            state = State.ADDED if is_added(present) else State.PINNED
            result = replace(result, correction=state.value, drafted_by=None)
        return self._compared(predicate, present, result, graded.receipts, hits)

    def _present(self, rule: str | RuleResult) -> RuleResult:
        if isinstance(rule, str):
            return select_one(self.audit.results, rule)
        for result in self.audit.results:
            if (result.file, own_id(result)) == (rule.file, own_id(rule)):
                return result
        raise changed(rule)

    def _trials(self, predicate: str, rule: RuleResult | None) -> _Trials:
        """Each session that the rule binds, held to that rule alone with this predicate."""
        if rule is None:
            lone = Binding(lone_book(predicate))
            return [(counted, lone) for counted, _ in self._trail]
        books: dict[Rulebook, Rulebook | None] = {}
        trials: _Trials = []
        for counted, bindings in self._trail:
            for binding in bindings:
                if binding.book.file.path == rule.file:
                    if binding.book not in books:
                        books[binding.book] = _with_only(binding.book, own_id(rule), predicate)
                    if book := books[binding.book]:
                        trials.append((counted, replace(binding, book=book)))
        if not trials:
            raise InputError(f"{rule.file}: none of these sessions loaded this file.")
        return trials

    def _retry(self, retrial: Retrial, files: SessionFiles, hits: Hits) -> Opportunities | None:
        session, positions = self._loaded[files.key]
        if (findings := retrial.on(session)) is None:
            return None
        hits.update(findings.hits)
        return packed(findings, positions, files)

    def _read_again(self, trials: _Trials) -> dict[str, Opportunities | None]:
        ids = {counted.files.key: counted.scan.ids for counted, _ in trials}
        jobs: list[Job] = [
            (counted.files, binding.book.checks)
            for counted, binding in trials
            if all(
                may_come_up(c.predicate, counted.scan.footprint)
                for c in binding.book.checks.values()
            )
        ]
        found = {}
        for files, scan in run_scans(jobs):
            (own,) = scan.checks.values()
            then = ids[files.key]
            if scan.ids[: len(then)] != then:
                raise InputError(f"{files.paths[0]} has changed since the audit. Run it again.")
            found[files.key] = own and _up_to(own, len(then))
        return found

    def _compared(
        self,
        predicate: str,
        present: RuleResult | None,
        result: RuleResult,
        receipts: list[Receipt],
        hits: Hits,
    ) -> Backtest:
        violation = Standing.VIOLATION
        caught = [receipt for receipt in receipts if receipt.standing is violation]
        aside = [receipt for receipt in receipts if receipt.standing is not violation]
        before = self.audit.evidence(present.rule_id) if present else []
        old, new = ({receipt.event_id for receipt in some} for some in (before, caught))
        return Backtest(
            request=self._request,
            predicate=predicate,
            rule=present,
            result=result,
            receipts=Receipts(caught, hits),
            set_aside=Receipts(aside, hits),
            newly_caught=Receipts([r for r in caught if r.event_id not in old], hits),
            no_longer_caught=Receipts([r for r in before if r.event_id not in new], {}),
            still_caught=Receipts([r for r in caught if r.event_id in old], hits),
            notes=self.audit.notes,
            stale=self.audit.stale,
        )


def _with_only(book: Rulebook, rule_id: str, predicate: str) -> Rulebook | None:
    own = (rule for rule in book.rules if rule.id == rule_id)
    rules = [replace(rule, predicate=predicate, reason=None, left_out=None) for rule in own]
    return Rulebook(book.file, rules, book.dates, book.corrections) if rules else None


def _up_to(found: Opportunities, events: int) -> Opportunities:
    """Leaves out what a live session has added since it was counted."""
    kept, unclear = (
        [event for event in some if event < events] for some in (found.kept, found.unclear)
    )
    return Opportunities(kept, unclear, [quote for quote in found.quotes if quote.event < events])
