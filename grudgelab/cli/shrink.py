from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli import options, scar_options

if TYPE_CHECKING:
    from grudgelab.minimising import Shrink
    from grudgelab.scars.recordings import Recorded

_DEMO_AGENT = "grudgelab.scars.inbox_demo"


@click.command()
@click.argument("trace")
@click.option("--failure", "--predicate", required=True, metavar="RULE|demo", help="What it broke.")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The cassette to write. A name that ends in .scar.json keeps the history too.",
)
@click.option("--agent", default=_DEMO_AGENT, metavar="AGENT", help="Default: the demo's.")
@click.option("--fixed", "--good", metavar="AGENT", help="A fix that must still pass.")
@click.option("--task-check", metavar="RULE", help="A predicate that must still hold.")
@click.option("--budget", type=click.IntRange(1), help="The most replays. Default: 1,000.")
@click.option("--flaky/--steady", default=None, help="Default: find out.")
@click.option("--entries-only", is_flag=True, help="Cut no fields or text but listings.")
@scar_options.limits
@options.no_color
@options.json_and_debug
def shrink(
    trace: str,
    failure: str,
    out: Path,
    agent: str,
    budget: int | None,
    entries_only: bool,
    seconds: float | None,
    steps: int | None,
    no_color: bool,
    as_json: bool,
    **how: Any,
) -> int:
    """Cut a failing run down to the world that the failure needs.

    TRACE may also be a cassette or a Scar. Ctrl-C saves the best world so far.

    Try: grudgelab shrink leak.jsonl --failure demo --out leak.scar.json
    """
    from grudgelab import scars
    from grudgelab.minimising.shrinker import BUDGET
    from grudgelab.reports.shrink_terminal import ShrinkReport
    from grudgelab.scars.inbox_demo import PREDICATE
    from grudgelab.scars.recordings import load_recording

    recording = load_recording(trace)
    scar_options.check_out(out, lambda path: _worth_keeping(path, trace))
    if out.suffix == ".jsonl":
        raise click.UsageError("--out: *.jsonl names a trace. Use *.json or *.scar.json.")
    result = _shrink_with_progress(
        agent,
        recording,
        PREDICATE if failure == "demo" else failure,
        content=not entries_only,
        budget=budget or BUDGET,
        limits=scar_options.limits_for(recording, seconds, steps),
        **how,
    )
    if _names_a_scar(out):
        scars.save_scar(result.to_scar(), out)
    else:
        scars.save_cassette(result.cassette, out)
    if as_json:
        options.emit_document("shrink", cassette=str(out), **result.to_dict())
    else:
        report = ShrinkReport(color=not no_color)
        report.shrink(result)
        report.chain(result)
        options.tell_saved(out)
    return options.INTERRUPTED if result.ending == "interrupted" else 0


def _shrink_with_progress(
    agent: str, recording: "Recorded", predicate: str, **how: Any
) -> "Shrink":
    from tqdm import tqdm

    from grudgelab import minimising
    from grudgelab.errors import NotReproducedError

    bar = tqdm(desc="Shrinking", unit=" replays", leave=False, disable=None, delay=1)

    def advance(so_far: "Shrink") -> None:
        bar.set_postfix(entries=len(so_far.indexes), refresh=False)
        bar.update()

    try:
        with bar, scar_options.agent_output_on_stderr():
            return minimising.shrink(agent, recording, predicate, on_step=advance, **how)
    except NotReproducedError as error:
        if agent != _DEMO_AGENT:
            raise
        raise NotReproducedError(f"{error} To replay your own agent, give --agent.") from None


def _worth_keeping(out: Path, trace: str) -> str | None:
    """Only what an earlier shrink could have written may be replaced."""
    from grudgelab.errors import InputError
    from grudgelab.scars import Scar, Trace
    from grudgelab.scars.recordings import load_recording

    if out.samefile(Path(trace).expanduser()):
        return "the recording"
    try:
        found = load_recording(out)
    except InputError:
        return "a file that is no readable cassette or Scar"
    if isinstance(found, Scar) and found.admission:
        return "an admitted Scar"
    return "a trace" if isinstance(found, Trace) else None


def _names_a_scar(out: Path) -> bool:
    from grudgelab.scars.files import SCAR_SUFFIX

    return out.name.endswith(SCAR_SUFFIX)
