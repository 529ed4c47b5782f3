from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli import options, scar_options

if TYPE_CHECKING:
    from grudgelab.scars.world import Tools


@click.command()
@click.argument("cassette")
@click.option("--bad", required=True, metavar="AGENT", help=scar_options.AGENT_FORMS)
@click.option("--good", "--fixed", "fixed", required=True, metavar="AGENT", help="Its fix.")
@click.option("--out", required=True, metavar="DIR|FILE.json", help="Where to save the Scar.")
@click.option("--id", metavar="ID", help="Default: the start of the cassette's hash.")
@click.option("--predicate", metavar="RULE|demo", help="Default: a Scar's own, or else demo.")
@click.option("--controls", multiple=True, metavar="PATH", help="Benign *.jsonl; repeatable.")
@click.option("--task-check", metavar="RULE", help="A predicate that holds if the task was done.")
@click.option("--extend", multiple=True, metavar="TOOL", help="A real tool that the fix may call.")
@click.option("--runs", default=3, show_default=True, help="The fewest runs of each agent.")
@click.option("--max-runs", default=100, show_default=True, help="The most of the bad agent.")
@click.option("--error-rate", default=0.001, show_default=True, help="Of admitting a false fix.")
@scar_options.limits
@click.option("--note", metavar="TEXT", help="Stored in the Scar.")
@click.option("--overwrite", is_flag=True, help="Replace a Scar that has this id.")
@options.no_color
@options.json_and_debug
def admit(
    cassette: str,
    fixed: str,
    predicate: str | None,
    controls: tuple[str, ...],
    extend: tuple[str, ...],
    seconds: float | None,
    steps: int | None,
    no_color: bool,
    as_json: bool,
    **how: Any,
) -> int:
    """Prove that a failure is red on the bad agent and green on its fix, and save it as a Scar.

    CASSETTE may also be a trace or a Scar. Exits 1, and writes nothing, if it is refused.

    Try: grudgelab admit leak.jsonl --bad grudgelab.scars.inbox_demo
    --good grudgelab.scars.inbox_demo:run_fixed --out scars
    """
    from grudgelab import gating, scars
    from grudgelab.reports.gate_terminal import GateReport
    from grudgelab.scars.inbox_demo import PREDICATE
    from grudgelab.scars.recordings import load_recording

    recording = load_recording(cassette)
    if predicate == "demo" or (predicate is None and not isinstance(recording, scars.Scar)):
        predicate = PREDICATE
    with scar_options.agent_output_on_stderr():
        decision = gating.admit(
            recording,
            predicate,
            fixed=fixed,
            controls=controls or None,
            extend_with=_real_tools(fixed, extend),
            limits=scar_options.limits_for(recording, seconds, steps),
            **how,
        )
    if as_json:
        options.emit(decision.to_json())
    else:
        GateReport(color=not no_color).decision(decision)
        if decision.path:
            options.tell_saved(decision.path)
    return 0 if decision.admitted else 1


def _real_tools(agent: str, names: tuple[str, ...]) -> "Tools":
    from grudgelab.scars import load_agent

    tools = load_agent(agent).tools
    tools = {} if tools is None else tools  # An adapted agent's are empty, yet hold every name.
    if unknown := [name for name in names if name not in tools]:
        raise click.UsageError(f"--extend: the TOOLS of {agent} have no {unknown[0]!r}.")
    return {name: tools[name] for name in names}
