"""Having a model judge the rules that no predicate checks, on a few short spans each."""

from grudgelab.adherence.judging.judgment import Judgment
from grudgelab.adherence.judging.running import judge

__all__ = ["Judgment", "judge"]
