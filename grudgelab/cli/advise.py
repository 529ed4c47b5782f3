from typing import Any

import click

from grudgelab.cli import options


@click.command()
@options.selection
@click.option("--all", "everything", is_flag=True, help="List the rules to keep too.")
@options.no_color
@options.json_and_debug
def advise(everything: bool, no_color: bool, as_json: bool, **chosen: Any) -> int:
    """Say what to do about each rule, and why.

    Try: grudgelab advise --project .
    """
    from grudgelab.adherence import advising

    advice = advising.advise(options.run_audit(**chosen))
    if as_json:
        options.emit(advice.to_json())
    else:
        from grudgelab.reports.advice import AdviceReport

        AdviceReport(color=not no_color).advice(advice, everything=everything)
    if advice.problem:
        options.complain(advice.problem)
    return options.BAD_INPUT if advice.problem else 0
