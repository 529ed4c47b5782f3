"""The passes of a shrink. Each takes a `Search` and leaves its world no larger."""

from collections.abc import Iterable, Sequence

from grudgelab.shrinking.search import Search
from grudgelab.shrinking.sieve import sieve_in_blocks
from grudgelab.shrinking.structure import cut_content
from grudgelab.shrinking.words import rare_words

SHORT_TAIL = 0.1  # of the input; too unlikely a place for a cause to be worth a call


def try_hints(search: Search, hints: Iterable[Iterable[int]]) -> bool:
    """Try keeping only the items of each hint in turn, and stop at the first that fails."""
    return any(search.insist(search.only(hint), "hint") for hint in hints)


def drop_items(search: Search, groups: Iterable[Iterable[int]] | None = None) -> None:
    """Drop the items that are not needed, or whole `groups` of them.

    An item in no group stays, and one in several stays while any of them does.
    """
    start = search.world
    units = [[index] for index in start] if groups is None else [list(group) for group in groups]
    units = [unit for unit in units if any(index in start for index in unit)]
    ungrouped = start.keys() - {index for unit in units for index in unit}

    def fails(chosen: Sequence[int]) -> bool:
        kept = ungrouped.union(*(units[unit] for unit in chosen))
        return search.attempt(search.only(kept), "items" if groups is None else "groups")

    if units:
        sieve_in_blocks(len(units), fails, search.noise)


def try_other_cause(search: Search) -> None:
    """If the input also fails without the items found, shrink that too and keep the smaller."""
    # The sweep finds the cause that ends first, so any other ends in the tail after it.
    tail = 1 - (max(search.best, default=0) + 1) / max(len(search.original), 1)
    rest = {index: text for index, text in enumerate(search.original) if index not in search.best}
    if len(search.best) > 1 and tail > SHORT_TAIL and search.attempt(rest, "other cause"):
        drop_items(search)
        search.world = search.best


def cut_items(search: Search, indexes: Iterable[int] | None = None) -> None:
    """Cut inside every item that is left, or only inside those at `indexes`."""
    rare = rare_words(search.original)
    for index in sorted(search.world.keys() if indexes is None else search.world.keys() & indexes):

        def fails(text: str, index: int = index) -> bool:
            return search.attempt({**search.world, index: text}, "content")

        if cut_content(search.world[index], fails, search.noise, rare) in ("", "{}", "[]"):
            search.insist(search.without([index]), "items")
