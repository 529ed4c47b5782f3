"""What to do about each rule of an audit.

categories   what sort of rule it is, by its check and by the lists in words.toml
deciding     the action and its reason, from the rule's counts
elevating    the `paths:` file that a rule could move to
adviser      these put together, with the lines that are no rules
"""

from grudgelab.adherence.advising.advice import Action, Advice, Category, NewFile, RuleAdvice
from grudgelab.adherence.advising.adviser import advise

__all__ = ["Action", "Advice", "Category", "NewFile", "RuleAdvice", "advise"]
