"""Trying one predicate, written by hand, on transcripts."""

from msgspec import Struct

from grudgelab.adherence.auditing import run
from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Receipt
from grudgelab.adherence.rulebooks import Rulebook
from grudgelab.errors import InputError
from grudgelab.events.redaction import scrub
from grudgelab.predicates.parser import parse
from grudgelab.rules.model import Kind, Origin, Rule, RuleFile
from grudgelab.transcripts.locating import Paths, as_paths


class CheckResult(Struct, frozen=True):
    violated: bool
    opportunities: int
    """With none, the predicate never came up, and `violated=False` shows nothing."""
    sanctioned: int
    unclear: int
    receipts: tuple[Receipt, ...]


def lone_book(predicate: str) -> Rulebook:
    """A predicate that belongs to no rule, and so binds every session."""
    rule = Rule("predicate", scrub(predicate), 1, None, Kind.UNRECOGNISED, predicate)
    return Rulebook(RuleFile("", predicate, Origin.NAMED), [rule])


def check(predicate_text: str, trace_path: Paths) -> CheckResult:
    """Evaluate a predicate on a transcript, a folder or a list of them."""
    audit = run(Request(as_paths(trace_path)), lone_book(str(parse(predicate_text))))
    if audit.problem:
        raise InputError(audit.problem)
    (result,) = audit.results
    counts = result.opportunities, result.sanctioned, result.unclear
    return CheckResult(result.violations > 0, *counts, tuple(audit.evidence()))
