"""Proving that a Scar tells a bad agent from its fix, and gating an agent on such Scars."""

from grudgelab.gating.admitting import admit
from grudgelab.gating.decision import Decision
from grudgelab.gating.gate import Gate, ScarResult, Standing
from grudgelab.gating.observing import Observation, Outcome
from grudgelab.gating.plan import Plan
from grudgelab.gating.registry import find_scar, restore, retire
from grudgelab.gating.running import run_gate

__all__ = [
    "Decision",
    "Gate",
    "Observation",
    "Outcome",
    "Plan",
    "ScarResult",
    "Standing",
    "admit",
    "find_scar",
    "restore",
    "retire",
    "run_gate",
]
