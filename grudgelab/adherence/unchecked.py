"""The rules with which a model can help."""

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import RuleResult
from grudgelab.adherence.selecting import select
from grudgelab.errors import InputError

_LONGEST_RULE = 1500


def is_workable(audit: Audit) -> bool:
    """Whether the audit has no problem, or only that none of its rules has a predicate."""
    read_what_was_named = audit.problem not in audit.tally.skipped_files
    return bool(audit.audited_sessions and audit.results and read_what_was_named)


def unchecked_rules(audit: Audit, wanted: str | None) -> list[RuleResult]:
    """Those with no predicate that the user has not set aside, or those that `wanted` selects."""
    if not is_workable(audit):
        raise InputError(audit.problem)
    # An audit in which nothing could be checked lists every rule, whichever was asked for.
    chosen = select(select(audit.results, audit.request.rule), wanted)
    unchecked = [rule for rule in chosen if rule.predicate is None and rule.correction is None]
    if wanted and not unchecked:
        raise InputError(f"Every rule that matches {wanted!r} has a predicate or a correction.")
    return unchecked


def as_shown(rule: RuleResult) -> dict[str, str | None]:
    """What a model is told of a rule."""
    return {"rule": rule.text[:_LONGEST_RULE], "heading": rule.heading}
