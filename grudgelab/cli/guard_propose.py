"""The guard's commands for a rule that is not yet written down."""

import sys
from typing import Any

import click

from grudgelab import guard
from grudgelab.cli import guard_options as shared
from grudgelab.cli import options

_LONGEST_INPUT = 1 << 16


@click.command()
@click.argument("text", metavar="[RULE]", required=False)
@click.option("--rule", metavar="TEXT", help="The same as the argument.")
@click.option("--rule-stdin", is_flag=True, help="Read the rule from stdin, as with none given.")
@click.option("--why", required=True, metavar="TEXT", help="What went wrong.")
@click.option("--preventive", is_flag=True, help="It need not have fired.")
@click.option("--session", metavar="ID", help="The offending one. Default: the latest.")
@click.option("--accept", is_flag=True, help="Enforce it at once.")
@click.option("--transcripts", multiple=True, metavar="PATH", help="Default: this project's.")
@shared.limit
@shared.common
def propose(
    text: str | None,
    rule: str | None,
    rule_stdin: bool,
    accept: bool,
    transcripts: tuple[str, ...],
    limit: int,
    no_color: bool,
    as_json: bool,
    **asked: Any,
) -> int:
    """Propose a rule, as a predicate or in words. Exits 1 unless it fires on the offending session.

    Try: grudgelab guard propose 'never run "git push --force"' --why "It lost a day's work."
    """
    from grudgelab.reports.guard_rules import HookReport
    from grudgelab.reports.guard_state import GuardReport

    given = [words for words in (text, rule) if words not in (None, "-")]
    if len(given) + rule_stdin > 1 or (not given and sys.stdin.isatty()):
        raise click.UsageError("Give the rule once: as an argument, with --rule, or on stdin.")
    words = given[0] if given else sys.stdin.read(_LONGEST_INPUT).removeprefix("\ufeff")
    trial = guard.propose(words or "", transcripts=transcripts or None, **asked)
    plan = None
    if accept and not trial.refusal:
        plan = guard.accept(trial.proposal.id, project=asked["project"])
    if as_json:
        options.emit(trial.to_json(accepted=plan is not None))
    else:
        HookReport(color=not no_color).trial(trial, limit, waiting=not plan)
        if plan:
            GuardReport(color=not no_color).accepted(plan)
    return 1 if trial.refusal else 0


@click.command()
@click.argument("proposal", metavar="ID")
@shared.scope("Default: the first guard there is.")
@shared.common
def accept(
    proposal: str, scope: str | None, project: str | None, no_color: bool, as_json: bool
) -> None:
    """Enforce a proposal, and save it as a check in grudgelab.toml."""
    from grudgelab.reports.guard_state import GuardReport

    plan = guard.accept(proposal, scope=scope, project=project)
    if as_json:
        options.emit(plan.to_json(applied=True))
    else:
        GuardReport(color=not no_color).accepted(plan)


@click.command()
@click.argument("proposal", metavar="ID")
@shared.common
def reject(proposal: str, project: str | None, no_color: bool, as_json: bool) -> None:
    """Delete a proposal."""
    rejected = guard.reject(proposal, project=project)
    if as_json:
        options.emit_document("guard reject", rejected=rejected)
    else:
        options.emit(f"Rejected {rejected}.")
