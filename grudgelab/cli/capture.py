from typing import Any

import click

from grudgelab.cli import options, scar_options


@click.command()
@click.argument("agent", metavar="MODULE[:FUNCTION]")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False), help="The trace to write (*.jsonl)."
)
@click.option("--task", metavar="TEXT", help="Default: the module's TASK.")
@scar_options.limits
@scar_options.redaction
@options.json_and_debug
def capture(
    agent: str,
    out: str,
    task: str | None,
    seconds: float | None,
    steps: int | None,
    as_json: bool,
    **secrets: Any,
) -> int:
    """Run an agent with the real TOOLS of its module, and record the run.

    Try: grudgelab capture grudgelab.scars.inbox_demo --out leak.jsonl
    """
    from grudgelab import scars
    from grudgelab.reports.phrases import one_line
    from grudgelab.scars.settings_in_force import declared
    from grudgelab.wording import counted

    scar_options.check_trace_out(out)
    limits = scar_options.limits_for(None, seconds, steps)
    flags = scar_options.redaction_from(**secrets)
    with scar_options.agent_output_on_stderr():
        redaction = declared(scars.load_agent(agent)).joined(flags)
        trace = scars.capture(agent, task=task, limits=limits, redaction=redaction)
    scars.save_trace(trace, out)
    if as_json:
        options.emit_document(
            "capture",
            trace=out,
            run_id=scars.Cassette.from_trace(trace).short_id,
            steps=len(trace.calls),
            outcome="ok" if trace.finished else "failed",
            ending=trace.ending,
            problem=trace.problem,
        )
    else:
        options.emit(one_line(f"Recorded {counted(len(trace.calls), 'call')} in {out}."))
    if trace.problem:
        options.complain(f"The run did not finish. {trace.problem}")
    return 0
