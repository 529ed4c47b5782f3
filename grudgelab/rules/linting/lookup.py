"""Looking a path up as a forgiving reader would: from any folder, and with its suffix left off."""

import os
import posixpath
import re
from functools import cache

from grudgelab.rules.linting.tree import Tree

_SAME_FILE = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",)}
_TEMPLATES = (".example", ".sample", ".template", ".dist", ".in")
_MOST_NEIGHBOURS = 500


class Lookup:
    def __init__(self, tree: Tree, starts: list[str]) -> None:
        """`starts` are the folders at which a relative path may start, nearest first."""
        self._tree = tree
        self._starts = list(dict.fromkeys(starts))
        self.exists = cache(self._exists)

    def _exists(self, path: str) -> bool:
        if self.is_at_a_start(path):
            return True
        tail = _tail(path)
        stem, suffix = posixpath.splitext(tail)
        forms = [tail, *(stem + other for other in _SAME_FILE.get(suffix, ()))]
        forms += [form for mark in _TEMPLATES for form in (tail + mark, stem + mark + suffix)]
        return any(map(self._tree.ending_with, forms))

    def is_unknowable(self, path: str) -> bool:
        """Whether it may lie outside the tree, or where a checkout need not have it."""
        places = self._places(path)
        parts = _tail(path).split("/")
        for depth in range(1, len(parts)):
            folders = self._tree.ending_with("/".join(parts[:depth]))[:_MOST_NEIGHBOURS]
            places += [posixpath.join(folder, *parts[depth:]) for folder in folders]
        return places[0].startswith("..") or any(
            self._tree.is_unknowable(place) for place in places if not place.startswith("..")
        )

    def starts_here(self, path: str) -> bool:
        """Whether its first folder is in one of the starting folders."""
        first = _tail(path).partition("/")[0]
        return any(first in self._tree.children.get(start, ()) for start in self._starts)

    def has_folder(self, path: str) -> bool:
        return any(place in self._tree.children for place in self._tree.ending_with(_tail(path)))

    def is_at_a_start(self, path: str) -> bool:
        return any(os.path.lexists(self._tree.absolute(place)) for place in self._places(path))

    def likely(self, path: str) -> str | None:
        """Where it may have gone: another spelling beside it, or the one namesake nearby."""
        folder, name = posixpath.split(_tail(path))
        for place in self._tree.ending_with(folder)[:1]:
            for near in self._tree.children.get(place, [])[:_MOST_NEIGHBOURS]:
                if _spelling(near) == _spelling(name):
                    return posixpath.join(place, near)
        return self.moved_to(path)

    def moved_to(self, path: str) -> str | None:
        folder, name = posixpath.split(_tail(path))
        nearby = posixpath.join(self._starts[0] if "." in name else folder, "")
        namesakes = [p for p in self._tree.ending_with(name) if p.startswith(nearby)]
        return namesakes[0] if len(namesakes) == 1 and namesakes[0].endswith(name) else None

    def key(self, path: str) -> str:
        """The same for a path from the top and from the nearest starting folder."""
        return _tail(path).removeprefix(f"{self._starts[0]}/")

    def _places(self, path: str) -> list[str]:
        return [posixpath.normpath(posixpath.join(s, path.lstrip("/"))) for s in self._starts]


def _spelling(name: str) -> str:
    return re.sub("[-_]", "", posixpath.splitext(name)[0]).casefold()


def _tail(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
