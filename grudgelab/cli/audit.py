from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli import options

if TYPE_CHECKING:
    from grudgelab.adherence.audit import Audit

report_options = options.together(
    click.option("--max-violations", type=click.IntRange(0), help="Exit 1 if there are more."),
    click.option("--min-score", type=click.FloatRange(0, 100), help="Exit 1 if it is lower."),
    click.option("--format", "form", type=click.Choice(["text", "md", "json"]), default="text"),
    click.option("--all", "everything", is_flag=True, help="List every ungraded rule too."),
    # housebroken's flag. No model is ever called, so there is nothing for it to turn off.
    click.option("--no-judge", is_flag=True, hidden=True, expose_value=False),
    options.no_color,
    options.json_and_debug,
)
_REPORT_VALUES = ("max_violations", "min_score", "form", "everything", "no_color", "as_json")


@click.command()
@options.selection
@report_options
def audit(**values: Any) -> int:
    """Show which rules were broken, with receipts.

    Try: grudgelab audit --since 30d --project .
    """
    how = {name: values.pop(name) for name in _REPORT_VALUES}
    return report(options.run_audit(**values), **how)


def report(
    result: "Audit",
    max_violations: int | None,
    min_score: float | None,
    form: str,
    everything: bool,
    no_color: bool,
    as_json: bool,
) -> int:
    """Takes the values of `report_options`, and gives the exit code."""
    gated = max_violations is not None or min_score is not None
    gate = result.gate(max_violations, min_score) if gated else None
    if as_json or form == "json":
        options.emit(result.to_json(gate))
    elif form == "md":
        options.emit(result.to_markdown())
    else:
        from grudgelab.reports.terminal import TerminalReport

        TerminalReport(result, color=not no_color).audit(everything=everything)
    if gate is None:
        return options.exit_code(result)
    for reason in gate.reasons:
        options.complain(reason)
    return gate.exit_code
