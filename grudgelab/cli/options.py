"""The options that commands share, and how they print."""

import re
from collections.abc import Callable
from os.path import isfile
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grudgelab.wording import WIDE_CONTROLS

if TYPE_CHECKING:
    from pathlib import Path

    from grudgelab.adherence.audit import Audit

Command = TypeVar("Command", bound=Callable[..., Any])

BAD_INPUT, INTERRUPTED = 2, 130
# JSON may hold these as they are, and means the same with them escaped.
_OBEYED_BY_TERMINALS = f"[{WIDE_CONTROLS}]"
_ASCII = bytes(range(128))


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


json_and_debug = together(
    click.option("--json", "as_json", is_flag=True, help="Print one JSON document."),
    click.option("--debug", is_flag=True, expose_value=False, help="Show tracebacks."),
)
no_color = click.option("--no-color", is_flag=True, help="Print plain text.")
claude_dir = click.option(
    "--claude-dir", metavar="PATH", help="Default: $CLAUDE_CONFIG_DIR or ~/.claude."
)
since_until_project = together(
    click.option("--since", metavar="DATE", help="2026-11-02, or an age such as 14d. UTC."),
    click.option("--until", metavar="DATE", help="The last day to count."),
    click.option("--project", metavar="TEXT", help="A project's path, or part of its name."),
    click.option(
        "--from-agent", metavar="NAME", help="Only its sessions: claude, codex, gemini, ..."
    ),
)
rule = click.option("--rule", metavar="TEXT", help="The start of a rule's id, or words from it.")
selection = together(
    click.argument("config_root", required=False, metavar="[CLAUDE_DIR]"),
    click.option(
        "--transcripts",
        multiple=True,
        metavar="PATH",
        help="A transcript, a folder or a URL; repeatable. Default: the whole history.",
    ),
    click.option("--projects-dir", hidden=True),  # misfire's name for --transcripts
    click.option(
        "--rules",
        multiple=True,
        metavar="PATH",
        help="Rules for every session; repeatable. Default: those that each session loaded.",
    ),
    claude_dir,
    since_until_project,
    click.option("--days", type=click.IntRange(0), help="Only the last N days; 0 for all."),
    rule,
    click.option(
        "--ledger/--no-ledger",
        default=None,
        help="Keep what is found in the ledger. Default: only for your own history.",
    ),
    click.option(
        "--cluster", metavar="ADDRESS", help="Scan on the Dask scheduler at this address."
    ),
    click.option(
        "--cast-db",
        is_flag=False,
        flag_value="~/.claude/cast.db",
        metavar="[PATH]",
        help="Also count what CAST's cast.db has logged. It is only read.",
    ),
)


def run_audit(
    config_root: str | None,
    transcripts: tuple[str, ...],
    projects_dir: str | None,
    rules: tuple[str, ...],
    claude_dir: str | None,
    since: str | None,
    days: int | None,
    from_agent: str | None = None,
    **filters: Any,
) -> "Audit":
    """Takes the values of `selection`."""
    from grudgelab.adherence.auditing import audit
    from grudgelab.transcripts.urls import shown

    if config_root is not None and (transcripts or rules or claude_dir or isfile(config_root)):
        # Taking it for Claude Code's folder would silently drop a file from `--transcripts *`.
        advice = "Put --transcripts or --rules before each path."
        raise click.UsageError(f"Unexpected argument {shown(config_root)!r}. {advice}")
    if projects_dir is not None:
        transcripts += (projects_dir,)
    if days and since:
        raise click.UsageError("Give --days or --since, not both.")
    return audit(
        transcripts or None,
        rules or None,
        claude_dir=config_root if claude_dir is None else claude_dir,
        since=f"{days}d" if days else since,
        agent=from_agent,
        **filters,
    )


def emit(document: str) -> None:
    """As UTF-8 whatever the locale, so that the bytes are the same everywhere."""
    encoded = document.encode("utf-8", "replace")
    # Searching only what is not ASCII takes a fifth of the time.
    for control in set(re.findall(_OBEYED_BY_TERMINALS, encoded.translate(None, _ASCII).decode())):
        encoded = encoded.replace(control.encode(), b"\\u%04x" % ord(control))
    click.echo(encoded)


def emit_document(command: str, **fields: object) -> None:
    from grudgelab.documents import json_document

    emit(json_document(command, **fields))


def complain(message: str) -> None:
    from grudgelab.reports.phrases import printable

    click.echo(f"grudgelab: {printable(message)}", err=True)


def tell_saved(path: "Path") -> None:
    from grudgelab.reports.phrases import one_line, short_path

    click.echo(f"Saved to {one_line(short_path(path))}.", err=True)


def exit_code(audit: "Audit") -> int:
    if audit.problem:
        complain(audit.problem)
    return BAD_INPUT if audit.problem else 0
