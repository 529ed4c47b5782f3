from typing import Any

import click

from grudgelab.cli import options


@click.command()
@options.selection
@click.option("--min-support", type=click.IntRange(0), help="Opportunities needed. Default: 10.")
@click.option("--min-violations", type=click.IntRange(1), help="Violations needed. Default: 1.")
@options.no_color
@options.json_and_debug
def rank(
    min_support: int | None,
    min_violations: int | None,
    no_color: bool,
    as_json: bool,
    **chosen: Any,
) -> int:
    """Sort rules by how strong the case for enforcing them is.

    Try: grudgelab rank --min-support 30
    """
    from grudgelab.adherence import ranking

    audit = options.run_audit(**chosen)
    floors = {
        "min_support": ranking.MIN_SUPPORT if min_support is None else min_support,
        "min_violations": min_violations or ranking.MIN_VIOLATIONS,
    }
    ranked = ranking.rank(audit.results, **floors)
    if as_json:
        options.emit(audit.document("rank", **floors, rules=ranked))
    else:
        from grudgelab.reports.terminal import TerminalReport

        TerminalReport(audit, color=not no_color).rank(ranked)
    return options.exit_code(audit)
