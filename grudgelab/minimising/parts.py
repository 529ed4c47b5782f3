"""The parts of a response, each named by the keys that lead to it."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

from grudgelab.predicates.leaves import Path


def parts(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The value and all that is in it, each container before its contents."""
    yield path, value
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(child, (*path, key))


def without(value: Any, paths: Iterable[Path]) -> Any:
    gone = set(paths)
    return _pruned(value, (), gone, {above for path in gone for above in ancestors(path)})


def ancestors(path: Path) -> Iterator[Path]:
    return (path[:depth] for depth in range(len(path)))


def _pruned(value: Any, path: Path, gone: Set[Path], touched: Set[Path]) -> Any:
    if path not in touched:
        return value
    kept = {
        key: _pruned(child, (*path, key), gone, touched)
        for key, child in (value.items() if isinstance(value, dict) else enumerate(value))
        if (*path, key) not in gone
    }
    return kept if isinstance(value, dict) else list(kept.values())


def replaced(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy
