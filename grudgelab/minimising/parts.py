"""The parts of a response, each named by the keys that lead to it."""

from collections.abc import Iterator, Set
from typing import Any

from grudgelab.predicates.leaves import Path
from grudgelab.scars.values import members

GONE: Any = object()
"""In place of a new value: the part is removed."""


def parts(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The value and all that is in it, each container before its contents."""
    yield path, value
    for key, child in members(value):
        yield from parts(child, (*path, key))


def ancestors(path: Path) -> Iterator[Path]:
    return (path[:depth] for depth in range(len(path)))


def replaced(value: Any, paths: Set[Path], new: Any) -> Any:
    """A copy with `new` at each of those paths."""
    touched = {above for path in paths for above in ancestors(path)} - set(paths)

    def rebuilt(part: Any, path: Path) -> Any:
        if path not in touched:
            return new if path in paths else part
        children = ((key, rebuilt(child, (*path, key))) for key, child in members(part))
        kept = {key: child for key, child in children if child is not GONE}
        return kept if isinstance(part, dict) else list(kept.values())

    return rebuilt(value, ())
