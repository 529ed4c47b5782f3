"""The data files with a user's additions, and the tables that are derived from them."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from grudgelab.errors import InputError

_DATA = Path(__file__).parent / "data"
_EXTENSIBLE = ("words", "tools", "languages")
_SINGLE_VALUES = frozenset(
    {"regex", "import", "command", "flag", "program", "pages", "language", "field", "group"}
    | {"line", "path", "fault", "api", "tools"}
)
_KINDS: dict[type, str] = {dict: "a table", list: "an array", str: "a string"}

Table = TypeVar("Table")


class _Library(Struct, frozen=True):
    additions: Mapping[str, Any] = {}
    derived: dict[Callable[[], Any], Any] = {}


_BUILT_IN = _Library()
_in_use = ContextVar("library", default=_BUILT_IN)


@lru_cache(maxsize=8)
def _library_with(additions: str) -> _Library:
    return _Library(json.loads(additions))


@contextmanager
def extended_by(knowledge: Mapping[str, Any]) -> Iterator[None]:
    if unknown := [name for name in knowledge if name not in _EXTENSIBLE]:
        raise InputError(f"knowledge has no part {unknown[0]!r}: use {', '.join(_EXTENSIBLE)}")
    token = _in_use.set(_library_with(json.dumps(knowledge, default=str)))
    try:
        yield
    finally:
        _in_use.reset(token)


def derived(build: Callable[[], Table]) -> Callable[[], Table]:
    """Like `functools.cache`, with one result for each set of additions."""

    @wraps(build)
    def table() -> Table:
        tables = _in_use.get().derived
        if build not in tables:
            tables[build] = build()
        result: Table = tables[build]
        return result

    return table


def load(name: str) -> dict[str, Any]:
    built_in = msgspec.toml.decode((_DATA / f"{name}.toml").read_bytes())
    merged: dict[str, Any] = _merged(built_in, _in_use.get().additions.get(name, {}), name)
    return merged


def _merged(ours: Any, theirs: Any, where: str) -> Any:
    """Tables gain keys, arrays gain items and lists of words gain words. Nothing is replaced."""
    if type(ours) is not type(theirs):
        kind = _KINDS.get(type(ours), "left as it is")
        raise InputError(f"knowledge.{where} must be {kind}")
    if isinstance(ours, dict):
        shared = ours.keys() & theirs.keys()
        return ours | theirs | {k: _merged(ours[k], theirs[k], f"{where}.{k}") for k in shared}
    if isinstance(ours, list):
        return ours + theirs
    if not isinstance(ours, str) or where.rpartition(".")[2] in _SINGLE_VALUES:
        raise InputError(f"knowledge.{where} is built in: add an entry of another name")
    return f"{ours} , {theirs}"
