"""What the cells of the audit notebook call."""

import ast
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from IPython.display import clear_output, publish_display_data

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.auditing import audit
from grudgelab.errors import GrudgelabError
from grudgelab.headless.parameters import AuditParameters, accept
from grudgelab.headless.verdict import VERDICT_KEY, GateFailedError, RefusedError
from grudgelab.saving import save

_INJECTED_CELL = "# Parameters\n"
_PAPERMILL_OWN = {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except GrudgelabError as error:
        raise RefusedError(str(error)) from error


@_without_traceback()
def read_parameters(namespace: Mapping[str, Any]) -> AuditParameters:
    """Takes the notebook's `globals()`, and refuses any name that papermill added to them."""
    names = [*AuditParameters.model_fields, *_injected_names(namespace["In"])]
    return accept({name: namespace.get(name) for name in names})


def _injected_names(cells_run: Iterable[str]) -> list[str]:
    """papermill only warns of a misspelt name, which would leave a threshold unset."""
    injected = [ast.parse(cell) for cell in cells_run if cell.startswith(_INJECTED_CELL)]
    names = [node for cell in injected for node in ast.walk(cell) if isinstance(node, ast.Name)]
    return [n.id for n in names if isinstance(n.ctx, ast.Store) and n.id not in _PAPERMILL_OWN]


@_without_traceback()
def run_audit(parameters: AuditParameters) -> Audit:
    result = audit(**parameters.model_dump(exclude={"max_violations", "min_score", "json_out"}))
    # A saved notebook would keep the progress bar, stuck at 0%.
    clear_output()  # type: ignore[no-untyped-call]
    return result


def conclude(result: Audit, parameters: AuditParameters) -> None:
    """Write `json_out` and show the verdict; only then raise, if the gate failed."""
    gate = result.gate(parameters.max_violations, parameters.min_score)
    if parameters.json_out:
        with _without_traceback():
            save(parameters.json_out, result.to_json(gate) + "\n")
    outcome = "Gate passed" if gate.passed else "Gate failed"
    if gate.passed and parameters.max_violations is None and parameters.min_score is None:
        outcome = "No threshold was set"
    summary = f"{outcome}: {result.headline}"
    verdict = json.loads(result.document("notebook", summary=summary, gate=gate))
    publish_display_data({"text/plain": summary}, {VERDICT_KEY: verdict})  # type: ignore[no-untyped-call]
    if not gate.passed:
        raise GateFailedError(" ".join(gate.reasons))
