"""Shrinking a cassette to the world that an agent's failure needs. Start with `shrink`."""

from grudgelab.minimising.evidence import Link
from grudgelab.minimising.result import Shrink
from grudgelab.minimising.shrinker import shrink
from grudgelab.minimising.steps import Outcome, Step

__all__ = ["Link", "Outcome", "Shrink", "Step", "shrink"]
