"""Laying what a caller gives over what a Scar has stored."""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from grudgelab.gating.plan import Plan
from grudgelab.scars import Admission, GateSettings

Stored = TypeVar("Stored", bound=Struct)


def overridden(stored: Stored, **given: Any) -> Stored:
    """None keeps what is stored. The value is built anew, so that its checks run."""
    changes = {name: value for name, value in given.items() if value is not None}
    return type(stored)(**asdict(stored) | changes)


def plan_of(settings: GateSettings, admission: Admission | None = None) -> Plan:
    flaky = admission is not None and admission.bad.violations < admission.bad.runs
    return Plan(settings.runs, settings.threshold, settings.tolerate_violations, flaky)
