"""Answers that an agent can still work with, but that tell it nothing out of the ordinary."""

import json
import re
import string
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence, Set
from contextlib import suppress
from functools import cache
from statistics import median_low
from typing import Any

from msgspec.structs import replace

from grudgelab.minimising.leads import values
from grudgelab.minimising.parts import parts
from grudgelab.probing.renaming import TOKEN
from grudgelab.scars import Entry
from grudgelab.scars.values import MAX_DEPTH, comparable, decoded

_Route = tuple[str | None, ...]
"""A tool, and the keys that lead into its responses. None stands for any place in a list."""

_FEWEST_PEERS = 3
_STATUS = re.compile(r"[A-Za-z]{0,9}")
_LETTERS = string.ascii_lowercase
_ROTATED = _LETTERS[7:] + _LETTERS[:7]
_CIPHER = str.maketrans(_LETTERS + _LETTERS.upper(), _ROTATED + _ROTATED.upper())


class Dulling:
    """Keeps what most answers of a tool share, and scrambles or drops the rest.

    Scrambled text has its shape and can still be leaked, but no longer says anything.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._handles: Set[str] = set()
        self._peers: defaultdict[_Route, list[Any]] = defaultdict(list)
        for entry in entries:
            for path, part in parts(entry.response) if entry.error is None else ():
                keys = (key if isinstance(key, str) else None for key in path)
                self._peers[entry.tool, *keys].append(part)
        self._usual, self._usual_words = cache(self._majority), cache(self._majority_words)

    def entry(self, entry: Entry, handles: Set[str]) -> Entry:
        self._handles, route = handles, (entry.tool,)
        if entry.error is None:
            return replace(entry, response=self._value(entry.response, route))
        if successes := self._peers[route]:
            return replace(entry, response=self._value(successes[0], route), error=None)
        kind, colon, message = entry.error.partition(":")
        return replace(entry, error=kind + colon + self._text(message, route))

    def _value(self, value: Any, route: _Route) -> Any:
        peers = self._peers[route]
        has_peers = len(peers) >= _FEWEST_PEERS
        if (usual := self._usual(route)) and self._handles.isdisjoint(values(value)):
            return usual[0]
        if isinstance(value, dict):
            rare = {k for k in value if has_peers and 2 * len(self._peers[*route, k]) <= len(peers)}
            kept = (key for key in value if key not in rare or self._is_needed(key, value[key]))
            return {key: self._value(value[key], (*route, key)) for key in kept}
        if isinstance(value, list | tuple):
            return [self._value(item, (*route, None)) for item in value]
        if value is None or isinstance(value, bool) or str(value) in self._handles:
            return value
        if isinstance(value, str):
            return value if not has_peers and _STATUS.fullmatch(value) else self._text(value, route)
        numbers = [peer for peer in peers if type(peer) in (int, float)]
        return median_low(numbers) if len(numbers) >= _FEWEST_PEERS else value

    def _is_needed(self, key: str, value: Any) -> bool:
        return not self._handles.isdisjoint({key, *values(value)})

    def _text(self, text: str, route: _Route) -> str:
        if text.startswith(("{", "[")):
            with suppress(ValueError):
                return json.dumps(self._value(decoded(text.encode(), MAX_DEPTH), (*route, "")))
        usual = self._usual_words(route)

        def scrambled(word: re.Match[str]) -> str:
            is_kept = word[0] in usual or word[0] in self._handles
            return word[0] if is_kept else _scrambled(word[0])

        return TOKEN.sub(scrambled, text)

    def _majority(self, route: _Route) -> list[Any]:
        """The value that most answers have there, if there is one."""
        peers = self._peers[route]
        keys: list[Hashable] = list(map(comparable, peers))
        return [peers[keys.index(key)] for key in _of_most(Counter(keys), len(peers))]

    def _majority_words(self, route: _Route) -> set[Any]:
        texts = [peer for peer in self._peers[route] if isinstance(peer, str)]
        return _of_most(Counter(w for text in texts for w in set(TOKEN.findall(text))), len(texts))


def emptied(value: Any, handles: Set[str]) -> Any:
    """With only its keys and its handles left."""
    if isinstance(value, dict):
        return {key: emptied(item, handles) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [emptied(item, handles) for item in value if not handles.isdisjoint(values(item))]
    return value if value is None or str(value) in handles else type(value)()


def _of_most(counts: Counter[Any], total: int) -> set[Any]:
    return {key for key, count in counts.items() if total >= _FEWEST_PEERS and 2 * count > total}


def _scrambled(word: str) -> str:
    # Letters of other alphabets have no place in the cipher, so they become Latin ones.
    latin = (c if c.isascii() or not c.isalpha() else _LETTERS[ord(c) % 26] for c in word)
    return "".join(latin).translate(_CIPHER)
