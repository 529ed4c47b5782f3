from typing import Any

import click

from grudgelab.cli import options


@click.command()
@click.argument("predicate")
@options.selection
@click.option(
    "--limit", type=click.IntRange(0), default=5, help="Receipts per list; 0 for all. Default: 5."
)
@click.option("--pin", is_flag=True, help="Save it: for --rule, or else as a check with no prose.")
@options.no_color
@options.json_and_debug
def backtest(
    predicate: str, limit: int, pin: bool, no_color: bool, as_json: bool, **chosen: Any
) -> int:
    """Show what a predicate would catch: in place of the check of --rule, or on its own.

    Try: grudgelab backtest 'never run "git push --force"' --rule force
    """
    from grudgelab.adherence.backtesting import Backtester
    from grudgelab.predicates.parser import parse

    parse(predicate)  # A slip of the pen should not wait for the history.
    audit = options.run_audit(**chosen)
    # One try does not repay loading the history into memory.
    tried = Backtester(audit.request, memory=0).run(predicate, chosen["rule"])
    if pin:
        options.tell_saved(tried.pin())
    if as_json:
        options.emit(tried.to_json())
    else:
        from grudgelab.reports.correcting import CorrectingReport

        CorrectingReport(color=not no_color).backtest(tried, limit)
    return 0
