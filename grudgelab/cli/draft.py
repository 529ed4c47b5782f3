from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli import model_options, options

if TYPE_CHECKING:
    from grudgelab.adherence.audit import Audit
    from grudgelab.adherence.drafting import Drafts


@click.command()
@options.selection
@click.option("--model", "name", required=True, metavar="MODEL", help=f"{model_options.FORMS}.")
@model_options.settings("model")
@click.option("--pin", is_flag=True, help="After each backtest, ask whether to pin the draft.")
@options.no_color
@options.json_and_debug
def draft(name: str, pin: bool, no_color: bool, as_json: bool, **values: Any) -> int:
    """Have a model draft checks for the rules that have none, and backtest them.

    Try: grudgelab draft --model claude --pin
    """
    from msgspec import Raw

    from grudgelab.adherence import drafting
    from grudgelab.models import connect

    if pin and as_json:
        raise click.UsageError("--pin asks about each draft, so it does not go with --json.")
    model = connect(name, **model_options.take_settings(values))
    audit = options.run_audit(**values)
    model_options.announce(model, "scrubbed rules")
    drafts = drafting.draft(audit, model)
    if as_json:
        options.emit(audit.document("draft", drafted=Raw(drafts.to_json())))
    else:
        _review(audit, drafts, pin=pin, color=not no_color)
    if drafts.failure:
        options.complain(drafts.failure)
    return options.BAD_INPUT if drafts.failure else 0


def _review(audit: "Audit", drafts: "Drafts", *, pin: bool, color: bool) -> None:
    from grudgelab.reports.model_help import drafts_outline
    from grudgelab.reports.outline import OutlineReport
    from grudgelab.reports.phrases import one_line, short_path

    outline, report = drafts_outline(drafts), OutlineReport(audit, color=color)
    report.heading(outline)
    for found, item in zip(drafts.asked, outline.items, strict=True):
        report.item(item)
        if pin and found.backtest and click.confirm("Pin this draft?"):
            click.echo(f"Pinned in {one_line(short_path(found.pin()))}.\n")
    report.ending(outline)
    if not pin and any(found.backtest for found in drafts.results):
        click.echo("Nothing is pinned. Run it again with --pin to choose.", err=True)
