"""The whole search in one call."""

from collections.abc import Callable, Iterable

from grudgelab.shrinking.history import Attempt, Shrunk
from grudgelab.shrinking.passes import cut_items, drop_items, try_hints, try_other_cause
from grudgelab.shrinking.search import Search


def shrink_items(
    items: Iterable[str],
    fails: Callable[[list[str]], object],
    content: bool = True,
    flaky: bool = False,
    *,
    budget: int | None = None,
    hints: Iterable[Iterable[int]] = (),
    on_attempt: Callable[[Attempt], object] | None = None,
) -> Shrunk:
    """Cut `items` down to what `fails` needs. The result was seen to fail.

    `content` also cuts inside items. `flaky` says that a failure shows only sometimes. `budget`
    limits the calls of `fails`; when it is spent, or on Ctrl-C, the best so far is returned.
    `hints` are guesses at the positions needed. `on_attempt` is told of each call as it ends.
    """

    def passes(search: Search) -> None:
        hinted = try_hints(search, hints)
        drop_items(search)
        if not hinted:
            try_other_cause(search)
        if content:
            cut_items(search)

    search = Search(
        items,
        lambda world: fails(list(world.values())),
        flaky=flaky,
        budget=budget,
        on_attempt=on_attempt,
    )
    return search.run(passes)
