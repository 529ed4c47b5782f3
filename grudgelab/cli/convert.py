from typing import Any

import click

from grudgelab.cli import guard_options, options


@click.command()
@options.selection
@click.option("--top", is_flag=True, help="The rule with the strongest case. The default.")
@click.option("--min-support", type=click.IntRange(0), help="Opportunities that --top needs.")
@click.option("--min-violations", type=click.IntRange(1), default=1, help="Violations likewise.")
@click.option("--agent", default="claude", show_default=True, help="Whose settings to print.")
@guard_options.scope("Default: that of the rule's file.")
@guard_options.limit
@options.no_color
@options.json_and_debug
def convert(
    rule: str | None,
    top: bool,
    min_support: int | None,
    min_violations: int,
    agent: str,
    scope: str | None,
    limit: int,
    no_color: bool,
    as_json: bool,
    **chosen: Any,
) -> int:
    """Show a rule or a Scar as a hook, and what it would have blocked. Writes nothing.

    Exits 1 if no rule is named and none has been broken.

    Try: grudgelab convert --rule force
    """
    guard_options.require_posix()
    from grudgelab.guard import converting

    if top and rule is not None:
        raise click.UsageError("Give --rule or --top, not both.")
    audit = options.run_audit(**chosen)
    floors: dict[str, Any] = {"min_support": min_support, "min_violations": min_violations}
    if rule is None and not audit.problem and not converting.top_rule(audit, **floors):
        options.complain(converting.NONE_EARNS_IT)
        if as_json:
            options.emit_document("convert", rule=None, notes=[converting.NONE_EARNS_IT])
        return 1
    conversion = converting.convert(audit, rule, agent=agent, scope=scope, **floors)
    if as_json:
        options.emit(conversion.to_json())
    else:
        from grudgelab.reports.guard_rules import HookReport

        HookReport(color=not no_color).conversion(conversion, limit)
    return 0
