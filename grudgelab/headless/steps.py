"""What the cells of the audit notebook call."""

import json
from collections.abc import Mapping
from typing import Any

from IPython.display import clear_output

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.auditing import audit
from grudgelab.headless.cells import announce, parameters_in, without_traceback
from grudgelab.headless.parameters import AuditParameters
from grudgelab.saving import save


def read_parameters(namespace: Mapping[str, Any]) -> AuditParameters:
    return parameters_in(namespace, AuditParameters)


@without_traceback()
def run_audit(parameters: AuditParameters) -> Audit:
    result = audit(**parameters.model_dump(exclude={"max_violations", "min_score", "json_out"}))
    # A saved notebook would keep the progress bar, stuck at 0%.
    clear_output()  # type: ignore[no-untyped-call]
    return result


def conclude(result: Audit, parameters: AuditParameters) -> None:
    """Write `json_out` and show the verdict; only then raise, if the gate failed."""
    gate = result.gate(parameters.max_violations, parameters.min_score)
    if parameters.json_out:
        with without_traceback():
            save(parameters.json_out, result.to_json(gate) + "\n")
    outcome = "Gate passed" if gate.passed else "Gate failed"
    if gate.passed and parameters.max_violations is None and parameters.min_score is None:
        outcome = "No threshold was set"
    summary = f"{outcome}: {result.headline}"
    announce(json.loads(result.document("notebook", summary=summary, gate=gate)))
