"""Paths as text. They come from other machines, so the disk is never consulted."""

import posixpath
import re

from wcmatch import glob

_HOME = re.compile(r"^(?:[A-Z]:)?/(?:(?:home|Users)/[^/]+|root)(?=/)")
_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:3] == ":/"


def resolve(path: str, folder: str | None = None) -> str:
    """The path with forward slashes and no dots, starting from `folder` if it is relative."""
    path = path.replace("\\", "/")
    if folder and not is_absolute(path):
        path = folder.replace("\\", "/") + "/" + path
    if path[1:3] == ":/":
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path).replace("//", "/")


def relative(path: str, root: str) -> str | None:
    """A resolved path from a resolved root, or None if it lies outside."""
    if root == ".":
        return None if is_absolute(path) or path.partition("/")[0] == ".." else path
    if path == root:
        return "."
    prefix = root.rstrip("/") + "/"
    return path[len(prefix) :] if path.startswith(prefix) else None


class Globs:
    """Patterns in the manner of .gitignore, plus braces and paths from `/` or `~/`."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        bare = [pattern.removeprefix("**/") for pattern in patterns]
        self._inside = _compiled([_from_root(pattern) for pattern in patterns])
        self._rooted = _compiled([pattern for pattern in patterns if is_absolute(pattern)])
        self._names = _compiled([name for name in bare if "/" not in name])

    def match(self, path: str, root: str, *, names_anywhere: bool = False) -> bool:
        inside = relative(path, root)
        if inside is not None and self._inside and self._inside.match(inside):
            return True
        if self._rooted and any(map(self._rooted.match, (path, _HOME.sub("~", path)))):
            return True
        return bool(names_anywhere and self._names and self._names.match(posixpath.basename(path)))


def _from_root(pattern: str) -> str:
    anchored = "/" in pattern.rstrip("/")
    return pattern.removeprefix("./").lstrip("/") if anchored else f"**/{pattern}"


def _compiled(patterns: list[str]) -> re.Pattern[str] | None:
    widened = [form for pattern in patterns for form in _with_contents(pattern)]
    return re.compile("|".join(glob.translate(widened, flags=_FLAGS)[0])) if widened else None


def _with_contents(pattern: str) -> tuple[str, ...]:
    if pattern.endswith("/"):
        return (f"{pattern}**",)
    if posixpath.basename(pattern).startswith("*."):
        return (pattern,)
    return pattern, f"{pattern}/**"
