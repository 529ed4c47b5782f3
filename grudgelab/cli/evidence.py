from typing import Any

import click

from grudgelab.cli import options


@click.command()
@options.selection
@click.option(
    "--limit", type=click.IntRange(0), default=20, help="Receipts per rule; 0 for all. Default: 20."
)
@click.option("--set-aside", is_flag=True, help="Show the receipts that are not violations.")
@options.no_color
@options.json_and_debug
def evidence(limit: int, set_aside: bool, no_color: bool, as_json: bool, **chosen: Any) -> int:
    """List the receipts, latest first.

    Try: grudgelab evidence --rule "force"
    """
    from grudgelab.reports.phrases import by_rule

    audit = options.run_audit(**chosen)
    receipts = audit.evidence(set_aside=set_aside)
    if as_json:
        groups = by_rule(receipts)
        shown = [r for rule in audit.results for r in groups.get(rule.rule_id, [])[: limit or None]]
        body = {"rules": audit.results, "total": len(receipts), "receipts": shown}
        options.emit(audit.document("evidence", **body))
    else:
        from grudgelab.reports.terminal import TerminalReport

        TerminalReport(audit, color=not no_color).evidence(receipts, limit)
    return options.exit_code(audit)
