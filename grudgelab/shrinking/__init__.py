"""Make a failing list of strings small in few calls of its test. Knows nothing of agents."""

from grudgelab.shrinking.history import Attempt, Edit, Shrunk, World
from grudgelab.shrinking.items import shrink_items
from grudgelab.shrinking.passes import cut_items, drop_items, try_hints, try_other_cause
from grudgelab.shrinking.search import Search
from grudgelab.shrinking.structure import cut_content

__all__ = [
    "Attempt",
    "Edit",
    "Search",
    "Shrunk",
    "World",
    "cut_content",
    "cut_items",
    "drop_items",
    "shrink_items",
    "try_hints",
    "try_other_cause",
]
