"""Having a model draft predicates for the rules that the compiler abstained on."""

from grudgelab.adherence.drafting.drafts import Draft, Drafts
from grudgelab.adherence.drafting.running import draft

__all__ = ["Draft", "Drafts", "draft"]
