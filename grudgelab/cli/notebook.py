import json
import sys
from collections.abc import Iterable

import click

from grudgelab.cli import options


@click.command()
@click.argument("name", type=click.Choice(["ablation", "audit", "gate", "shrink", "trends"]))
@click.option("--out", required=True, metavar="FILE.ipynb", help="Where to write the result.")
@click.option(
    "-p",
    "--parameter",
    "pairs",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUE",
    help="audit: rules and transcripts (both repeatable), claude_dir, since, until, project, "
    "cluster, max_violations, min_score, baseline, baseline_out, "
    "json_out. gate: scars (repeatable), agent, runs, threshold, "
    "tolerate_violations, seconds, steps, changed and ignore_changes (both repeatable), "
    "changed_since, json_out, markdown_out, junit_out. "
    "shrink: agent, recording, predicate, fixed, task_check, content, flaky, budget, locate, scar, "
    "note, scar_out, png_out, svg_out, pdf_out, gif_out, html_out. "
    "ablation: model, rules, rewordings and tasks (all repeatable), rule, trials, margin, "
    "temperature, seed, steps, context, generalise, budget, resume, fail_on_harms, baseline, "
    "control, demo, json_out, drift_out, png_out, svg_out, pdf_out. "
    "trends: transcripts, rules, ledgers and by (all repeatable), claude_dir, since, until, "
    "project, agent, rule, period, earlier_checks, refresh, fail_on_alarm, json_out, png_out, "
    "svg_out, pdf_out.",
)
@click.option("--html", metavar="FILE.html", help="Also write a self-contained page.")
@options.json_and_debug
def notebook(
    name: str, out: str, pairs: tuple[tuple[str, str], ...], html: str | None, as_json: bool
) -> int:
    """Run a shipped notebook unattended, as a gate that leaves a report.

    Try: grudgelab notebook audit --out audit.ipynb -p since 30d -p max_violations 0
    """
    import logging

    from grudgelab.headless.parameters import PARAMETERS
    from grudgelab.headless.running import run_notebook
    from grudgelab.reports.phrases import printable

    # JupyterLab installs this optional part of jsonschema. It takes 1.6 s to import, for a
    # format that notebooks do not use; `None` makes it count as absent.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # After Ctrl-C, asyncio would print pages about the cell that was running.
    logging.getLogger("asyncio").disabled = True
    verdict = run_notebook(name, _values(pairs), out, html)
    if as_json:
        options.emit(json.dumps(verdict, sort_keys=True))
    else:
        written = ", ".join(filter(None, (out, html, *map(verdict.get, PARAMETERS[name].outputs))))
        remarks = filter(None, [verdict.get("corrections"), *verdict["notes"]])
        for line in (verdict["summary"], *remarks, f"Wrote {written}."):
            options.emit(printable(line))
    for reason in verdict["gate"]["reasons"]:
        options.complain(reason)
    return int(verdict["gate"]["exit_code"])


def _values(pairs: Iterable[tuple[str, str]]) -> dict[str, object]:
    """Values stay text, but for papermill's `None`. A repeated name gives a list."""
    grouped: dict[str, list[str | None]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(None if value == "None" else value)
    return {name: given[0] if len(given) == 1 else given for name, given in grouped.items()}
