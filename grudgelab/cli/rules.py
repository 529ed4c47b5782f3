import click

from grudgelab.cli import options


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@options.claude_dir
@click.option("--all", "everything", is_flag=True, help="List descriptions too.")
@click.option("--pin", metavar="RULE", help="Pin this rule: the start of its id, or words from it.")
@click.option("--predicate", metavar="TEXT", help="The one to pin. Default: the one that it has.")
@click.option("--disable", metavar="RULE", help="Stop checking this rule.")
@click.option("--reset", metavar="RULE", help="Leave this rule to the compiler again.")
@click.option("--note", metavar="TEXT", help="Why it is pinned or disabled.")
@options.no_color
@options.json_and_debug
def rules(
    paths: tuple[str, ...],
    claude_dir: str | None,
    everything: bool,
    pin: str | None,
    predicate: str | None,
    disable: str | None,
    reset: str | None,
    note: str | None,
    no_color: bool,
    as_json: bool,
) -> int:
    """List each rule with its check, or why it has none. Reads no transcripts.

    With no PATH, lists the files that Claude Code loads in this folder.

    Try: grudgelab rules CLAUDE.md
    """
    from grudgelab.adherence.listing import RuleList, read_rules
    from grudgelab.adherence.selecting import matching

    if sum(rule is not None for rule in (pin, disable, reset)) > 1:
        raise click.UsageError("Give one of --pin, --disable and --reset at a time.")
    if predicate is not None and pin is None:
        raise click.UsageError("--predicate goes with --pin.")
    if note is not None and pin is None and disable is None:
        raise click.UsageError("--note goes with --pin or --disable.")

    def listed() -> RuleList:
        return read_rules(paths or None, claude_dir=claude_dir, descriptions=everything)

    if pin is not None:
        options.tell_saved(listed().pin(pin, predicate, note=note))
    elif disable is not None:
        options.tell_saved(listed().disable(disable, note=note))
    elif reset is not None:
        options.tell_saved(listed().reset(reset))
    listing, changed = listed(), pin or disable or reset
    if as_json:
        options.emit(listing.to_json())
    else:
        from grudgelab.reports.correcting import CorrectingReport

        shown = matching(listing.results, changed) if changed else listing.results
        CorrectingReport(color=not no_color).rules(listing, shown)
    return 0
