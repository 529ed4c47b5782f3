"""The guard's commands that only look."""

import json
import sys
from typing import Any

import click

from grudgelab import guard
from grudgelab.cli import guard_options as shared
from grudgelab.cli import options

_counting = options.together(
    click.option("--all-projects", is_flag=True, help="Not only this one."),
    click.option("--since", metavar="DATE", help="2026-11-02, or an age such as 14d. UTC."),
    click.option(
        "--avoided-retry-tokens",
        type=click.IntRange(0),
        default=1500,
        show_default=True,
        help="What a block is assumed to save.",
    ),
    shared.common,
)


@click.command()
@click.argument("words", metavar="[RULE]", required=False)
@shared.common
def rules(words: str | None, project: str | None, no_color: bool, as_json: bool) -> None:
    """List the guard's rules with their modes, and the proposals that wait."""
    from grudgelab.adherence.selecting import select
    from grudgelab.reports.guard_state import GuardReport

    held, waiting = guard.guarded_rules(project=project), guard.proposals(project=project)
    waiting = [proposal for proposal in waiting if proposal.id.startswith(words or "")]
    held = [] if words and waiting else select(held, words)
    if as_json:
        options.emit_document("guard rules", rules=held, proposals=waiting)
    else:
        GuardReport(color=not no_color).rules(held, waiting)


@click.command()
@shared.scope()
@shared.common
def doctor(scope: str | None, project: str | None, no_color: bool, as_json: bool) -> int:
    """Run the installed command for real, and look for changed rules. Exits 1 on a problem."""
    from grudgelab.reports.guard_state import GuardReport

    checkup = guard.doctor(scope=scope, project=project)
    if as_json:
        options.emit(checkup.to_json())
    else:
        GuardReport(color=not no_color).checkup(checkup)
    return 0 if checkup.passed else 1


@click.command()
@_counting
def stats(no_color: bool, as_json: bool, **chosen: Any) -> None:
    """Count what the hook has blocked, by rule."""
    from grudgelab.reports.guard_state import GuardReport

    counts = guard.stats(**chosen)
    if as_json:
        options.emit(counts.to_json())
    else:
        GuardReport(color=not no_color).stats(counts)


@click.command()
@shared.limit
@_counting
def report(limit: int, no_color: bool, as_json: bool, **chosen: Any) -> None:
    """The counts and each rule's latest blocks, as Markdown."""
    from grudgelab.reports.guard_markdown import guard_report

    counts = guard.stats(**chosen)
    options.emit(counts.to_json(with_log=True) if as_json else guard_report(counts, limit))


@click.command()
@shared.common
def statusline(project: str | None, no_color: bool, as_json: bool) -> None:
    """One line for Claude Code's status line, whose JSON it reads from stdin."""
    from grudgelab.guard.status_line import status_line

    try:
        payload = {} if sys.stdin.isatty() else json.load(sys.stdin)
    except (OSError, ValueError, RecursionError):
        payload = {}
    line = status_line(payload if isinstance(payload, dict) else {}, project)
    if as_json:
        options.emit_document("guard statusline", line=line)
    else:
        options.emit(line)
