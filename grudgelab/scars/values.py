"""JSON values: all that passes between an agent and its tools."""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import msgspec

MAX_DEPTH = 100

_TRUE, _FALSE = object(), object()


def as_json(value: object) -> Any:
    """The value as it would read back from a file. Raises ValueError if it cannot be stored."""
    try:
        return decoded(msgspec.json.encode(value), MAX_DEPTH)
    except RecursionError:
        raise ValueError("it contains itself or is nested too deeply") from None
    except TypeError as error:
        raise ValueError(str(error)) from None


def decoded(text: bytes, max_depth: int) -> Any:
    too_deep = f"it is nested more than {max_depth} levels deep"
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        raise ValueError(too_deep) from None
    if text.count(b"[") + text.count(b"{") > max_depth and _deeper_than(value, max_depth):
        raise ValueError(too_deep)
    return value


def _deeper_than(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [x for item in holders for x in (item.values() if isinstance(item, dict) else item)]
    return True


def copied(value: Any) -> Any:
    """A deep copy, several times faster than `copy.deepcopy`."""
    return msgspec.json.decode(msgspec.json.encode(value))


def comparable(value: Any) -> Hashable:
    """A key that is equal for equal JSON: `1` is `1.0`, but `true` is not `1`."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return frozenset([(key, comparable(item)) for key, item in value.items()])
    if isinstance(value, list | tuple):
        return tuple([comparable(item) for item in value])
    if isinstance(value, bool):
        return _TRUE if value else _FALSE
    return value  # type: ignore[no-any-return]


def members(value: Any) -> Iterable[tuple[Any, Any]]:
    """What an object or a list holds, each under its key or position."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list | tuple) else ()


def texts(value: Any) -> Iterator[str]:
    """Every string in the value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from texts(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts(item)


def each_text(value: Any, edit: Callable[[str], str], *, keys: bool = False) -> Any:
    """A copy with every string edited."""
    if isinstance(value, dict):
        return {edit(k) if keys else k: each_text(v, edit, keys=keys) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, edit, keys=keys) for item in value]
    return edit(value) if isinstance(value, str) else value


def storable(text: str) -> str:
    """Without any half of a surrogate pair, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def canonical(value: Any) -> bytes:
    # The standard library's spelling of numbers is the one that Grudge's hashes depend on.
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()
