from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli import options, scar_options
from grudgelab.cli.audit import report, report_options
from grudgelab.cli.judge_options import take_judge

if TYPE_CHECKING:
    from grudgelab.cli.demo_beats import Beats

_HINT = "All of this is synthetic. Next: `grudgelab` for your history, `grudgelab lab` for charts."
_LIVE_HINT = "The inbox is synthetic and the model is real. None of its calls was executed."
_SCAR_FILE = "inbox-leak.scar.json"


@click.command()
@click.option(
    "--only", type=click.Choice(["audit", "scar", "ablation"]), help="Default: all, as text."
)
@click.option("--runs", type=click.IntRange(1), help="Replays at the Scar's gate. Default: 20.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the Scar, or the ablation's figures.",
)
@click.option("--overwrite", is_flag=True, help="Replace the Scar that --out holds already.")
@click.option("--guard", is_flag=True, help="Play two sessions, the second through the real hook.")
@click.option("--live", is_flag=True, help="Play the Scar alone, with a real model as the agent.")
@click.option("--model", metavar="MODEL", help="For --live. Default: openai:gpt-4o-mini.")
# Grudge's demo is a web page. These flags of its own have nothing to change here.
@click.option("--fast", "--no-browser", is_flag=True, hidden=True, expose_value=False)
@click.option("--port", hidden=True, expose_value=False)
@report_options
def demo(
    only: str | None,
    runs: int | None,
    out: Path | None,
    overwrite: bool,
    live: bool,
    model: str | None,
    **how: Any,
) -> int:
    """Audit a synthetic history, take a leak from capture to gate, and measure some rules.

    Nothing of yours is read. JSON and Markdown hold the audit alone; --only gives another's JSON.
    """
    form = "json" if how["as_json"] else how["form"]
    if how.pop("guard"):
        from grudgelab.cli.demo_guard import play_guard

        return play_guard(form, not how["no_color"], only, runs, out, live, model)
    if (model and not live) or (live and only in ("audit", "ablation")):
        raise click.UsageError("--model is for --live, and --live is for the Scar.")
    only = "scar" if live else only
    plays_scar = only == "scar" or (only is None and form == "text")
    if only in ("scar", "ablation") and (
        form == "md" or {how["max_violations"], how["min_score"]} != {None}
    ):
        raise click.UsageError(f"Markdown and thresholds are for the audit, not for --only {only}.")
    if only == "ablation" and not runs:
        return _ablation(form == "json", not how["no_color"], out)
    if (out or runs) and not plays_scar:
        raise click.UsageError("--out and --runs are for the Scar. Give --only scar.")
    path = out and out / _SCAR_FILE
    if path:
        scar_options.check_out(path, lambda _: None if overwrite else "a Scar, without --overwrite")
    code = 0 if only == "scar" else _audit(how)
    if plays_scar:
        beats = _live(model, runs) if live else _scripted(runs)
        code = max(code, _scar(beats, path, as_json=form == "json", color=not how["no_color"]))
    if plays_scar and only is None:
        code = max(code, _ablation(False, not how["no_color"], None))
    click.echo(_LIVE_HINT if live else _HINT, err=True)
    return code


def _audit(how: dict[str, Any]) -> int:
    from grudgelab.adherence.auditing import audit
    from grudgelab.demo import demo_history

    judge = take_judge(how)
    history = demo_history()
    return report(audit(history.transcripts, history.rules), judge, **how)


def _ablation(as_json: bool, color: bool, folder: Path | None) -> int:
    from grudgelab.cli.demo_ablation import play_ablation

    return play_ablation(as_json, color, folder)


def _scripted(runs: int | None) -> "Beats":
    from grudgelab.cli.demo_beats import play

    return play(runs)


def _live(name: str | None, runs: int | None) -> "Beats":
    from grudgelab.cli.demo_live import live_model, play_live
    from grudgelab.cli.model_options import announce

    careless = live_model(name)
    announce(careless.model, "a synthetic inbox")
    return play_live(careless, runs)


def _scar(beats: "Beats", path: Path | None, *, as_json: bool, color: bool) -> int:
    from grudgelab.cli.demo_beats import BeatsReport
    from grudgelab.scars.files import save_scar

    if as_json:
        options.emit_document("demo", **beats.to_dict())
    else:
        BeatsReport(color=color).beats(beats)
    if path and beats.decision.admitted:
        save_scar(beats.decision.scar, path)
        options.tell_saved(path)
    return 0 if beats.as_intended else 2 if beats.lost_its_model else 1
