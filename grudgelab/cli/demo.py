from pathlib import Path
from typing import Any

import click

from grudgelab.cli import options, scar_options
from grudgelab.cli.audit import report, report_options
from grudgelab.cli.judge_options import take_judge

_HINT = "All of this is synthetic. Next: `grudgelab` for your history, `grudgelab lab` for charts."


@click.command()
@click.option("--only", type=click.Choice(["audit", "scar"]), help="Default: both, as text.")
@click.option("--runs", type=click.IntRange(1), help="Replays at the Scar's gate. Default: 20.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the Scar."
)
# Grudge's demo is a web page. These flags of its own have nothing to change here.
@click.option("--fast", "--no-browser", is_flag=True, hidden=True, expose_value=False)
@click.option("--port", hidden=True, expose_value=False)
@report_options
def demo(only: str | None, runs: int | None, out: Path | None, **how: Any) -> int:
    """Audit a synthetic history, then take a leak from capture to gate. Nothing of yours is read.

    JSON and Markdown hold the audit alone. For the Scar's JSON, add --only scar.
    """
    form = "json" if how["as_json"] else how["form"]
    plays_scar = only == "scar" or (only is None and form == "text")
    if only == "scar" and (form == "md" or {how["max_violations"], how["min_score"]} != {None}):
        raise click.UsageError("Markdown and thresholds are for the audit, not for --only scar.")
    if (out or runs) and not plays_scar:
        raise click.UsageError("--out and --runs are for the Scar. Give --only scar.")
    code = 0 if only == "scar" else _audit(how)
    if plays_scar:
        code = max(code, _scar(runs, out, as_json=form == "json", color=not how["no_color"]))
    click.echo(_HINT, err=True)
    return code


def _audit(how: dict[str, Any]) -> int:
    from grudgelab.adherence.auditing import audit
    from grudgelab.demo import demo_history

    judge = take_judge(how)
    history = demo_history()
    return report(audit(history.transcripts, history.rules), judge, **how)


def _scar(runs: int | None, out: Path | None, *, as_json: bool, color: bool) -> int:
    from grudgelab.cli.demo_beats import BeatsReport, play
    from grudgelab.scars.files import SCAR_SUFFIX, save_scar

    beats = play(runs)
    if as_json:
        scar_options.emit_document("demo", **beats.to_dict())
    else:
        BeatsReport(color=color).beats(beats)
    if out:
        path = out / f"{beats.decision.scar.id}{SCAR_SUFFIX}"
        save_scar(beats.decision.scar, path)
        options.tell_saved(path)
    return 0 if beats.as_intended else 1
