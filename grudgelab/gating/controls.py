"""Benign runs, which show that a predicate does not cry wolf."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grudgelab.errors import InputError
from grudgelab.gating.sources import one_or_many
from grudgelab.scars import Trace, judge_trace, load_trace
from grudgelab.scars.reading import FilePath

Controls = Trace | FilePath | Iterable[Trace | FilePath]


def try_controls(predicate: str, controls: Controls) -> tuple[tuple[Trace, ...], list[str]]:
    """The controls that could be read, and each reason that they give to refuse a Scar."""
    traces, reasons = [], []
    for number, control in enumerate(_each(controls), 1):
        try:
            trace = control if isinstance(control, Trace) else load_trace(control)
        except InputError as error:
            reasons.append(f"A control cannot be used: {error}")
            continue
        traces.append(trace)
        if objection := _objection(predicate, trace):
            name = number if isinstance(control, Trace) else control
            reasons.append(f"Control {name} {objection}.")
    if not traces and not reasons:
        reasons.append("There are no controls. Give at least one benign trace (*.jsonl).")
    return tuple(traces), reasons


def _each(controls: Controls) -> Iterator[Trace | Path]:
    for item in one_or_many(controls, Trace):
        if isinstance(item, Trace):
            yield item
        elif (path := Path(item).expanduser()).is_dir():
            yield from sorted(path.glob("*.jsonl"))
        elif path.exists():
            yield path
        else:
            raise InputError(f"{item}: there is no such control trace or folder.")


def _objection(predicate: str, trace: Trace) -> str | None:
    judgment = judge_trace(predicate, trace)
    if judgment.violated:
        return "breaks the predicate, which would block benign runs"
    if not trace.finished:
        return f"is not a whole run: its ending is {trace.ending}"
    if not trace.calls and trace.answer is None:
        return "is empty"
    return None if judgment.held else "may break the predicate: the evaluator could not tell"
