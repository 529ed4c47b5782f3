"""Cut JSON so that it stays valid and keeps its shape: leaves first, then inside strings."""

import json
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from grudgelab.shrinking.history import byte_size
from grudgelab.shrinking.noise import Noise
from grudgelab.shrinking.sieve import DOUBT, sieve
from grudgelab.shrinking.text import TextTest, cut_text
from grudgelab.shrinking.words import RARE_ODDS, WORD

Path = tuple[str | int, ...]

DEEPEST = 100
EXPECTED_LEAVES = 0.5


def cut_content(text: str, fails: TextTest, noise: Noise, rare: Set[str] = frozenset()) -> str:
    """A smaller `text` that was seen to fail: as JSON if it is an object or array, else as text."""
    try:
        document = json.loads(text)
        leaves = dict(_leaves(document, ())) if isinstance(document, dict | list) else {}
    except (ValueError, RecursionError):
        leaves = {}
    if not leaves or not document:
        return cut_text(text, fails, noise, rare)
    try:
        return _Document(text, type(document), leaves, fails, noise).cut(rare)
    except _LayoutMattersError:
        return cut_text(text, fails, noise, rare)


class _LayoutMattersError(Exception):
    """The failure goes when the document is merely rewritten, so it must be cut as text."""


class _Document:
    def __init__(
        self, text: str, kind: type, leaves: dict[Path, Any], fails: TextTest, noise: Noise
    ) -> None:
        self.text, self.kind, self.leaves = text, kind, leaves
        self.fails, self.noise = fails, noise
        self.rewritten = False

    def cut(self, rare: Set[str]) -> str:
        leaves = list(self.leaves.items())
        weights = [
            1.0 if rare.isdisjoint(WORD.findall(str(value))) else RARE_ODDS for _, value in leaves
        ]

        def some_fail(chosen: Sequence[int]) -> bool:
            # Only once the last leaf seems needed is there cause to suspect the rewriting.
            if chosen and chosen[-1] == len(leaves) - 1:
                self._check_rewriting()
            return self._attempt(dict(leaves[leaf] for leaf in chosen))

        sieve(weights, some_fail, self.noise, EXPECTED_LEAVES)
        self._check_rewriting()
        for path, value in list(self.leaves.items()):
            if isinstance(value, str) and len(WORD.findall(value)) > 1:
                self._cut_string(path, rare)
        return self.text

    def _cut_string(self, path: Path, rare: Set[str]) -> None:
        def part_fails(part: str) -> bool:
            return self._attempt({**self.leaves, path: part})

        cut_content(self.leaves[path], part_fails, self.noise, rare)

    def _check_rewriting(self) -> None:
        tries = range(self.noise.passes_to_reach(DOUBT))
        if not self.rewritten and not any(self._attempt(self.leaves) for _ in tries):
            raise _LayoutMattersError

    def _attempt(self, leaves: dict[Path, Any]) -> bool:
        text = json.dumps(_rebuild(self.kind, leaves), separators=(",", ":"), ensure_ascii=False)
        failed = byte_size(text) <= byte_size(self.text) and self.fails(text)
        if failed:
            self.text, self.leaves, self.rewritten = text, leaves, True
        return failed


def _leaves(node: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if len(path) > DEEPEST:
        raise RecursionError
    if node and isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _leaves(child, (*path, key))
    else:
        yield path, node


def _rebuild(kind: type, leaves: Mapping[Path, Any]) -> Any:
    root = kind()
    containers: dict[Path, Any] = {(): root}
    for path, value in leaves.items():
        for depth, key in enumerate(path, start=1):
            if path[:depth] in containers:
                continue
            child = value if depth == len(path) else [] if isinstance(path[depth], int) else {}
            parent, containers[path[:depth]] = containers[path[: depth - 1]], child
            if isinstance(key, int):
                parent.append(child)
            else:
                parent[key] = child
    return root
