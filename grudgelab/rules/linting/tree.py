"""What a project's folder holds, from one walk."""

import os
import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from grudgelab.errors import InputError

MAX_ENTRIES = 500_000

_NEVER_ENTERED = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})
# People ignore these to keep their rules private, and the agents still read them.
_AGENT_FOLDERS = frozenset({".claude", ".cursor", ".windsurf", ".devin", ".github", ".gemini"})


class Tree:
    """Paths are relative to `top`, with forward slashes. The top itself is ""."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.files: list[str] = []
        self.children: dict[str, list[str]] = {}
        """The names in each folder that was entered."""
        self.unlisted: list[str] = []
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_tail: dict[str, list[str]] = {}
        self._ignores: dict[str, GitIgnoreSpec] = {}
        self._closed: set[str] = set()
        self._holding_ignored: set[str] = set()
        self._walk()

    def relative(self, path: str) -> str | None:
        inside = os.path.relpath(path, self.top).replace(os.sep, "/")
        return None if inside.partition("/")[0] == ".." else "" if inside == "." else inside

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.top, path))

    def ending_with(self, tail: str) -> list[str]:
        """The paths that end in these whole names. The last may have its suffix left off."""
        if tail not in self._by_tail:
            namesakes = self._by_name.get(posixpath.basename(tail), ())
            self._by_tail[tail] = [
                path
                for path in namesakes
                if any(f"/{p}".endswith(f"/{tail}") for p in (path, posixpath.splitext(path)[0]))
            ]
        return self._by_tail[tail]

    def is_unknowable(self, path: str) -> bool:
        """Whether a checkout could lack it and be whole: it is ignored, or in a submodule."""
        return (
            path in self._holding_ignored
            or not self._closed.isdisjoint(_parents(path))
            or any(map(self._is_ignored, (path, f"{path}/", f"{path}/-")))
        )

    def _is_ignored(self, path: str) -> bool:
        for folder in _parents(path.rstrip("/")):
            if spec := self._ignores.get(folder):
                verdict = spec.check_file(path[len(folder) :].lstrip("/")).include
                if verdict is not None:
                    return verdict
        return False

    def _walk(self) -> None:
        entries = 0
        for place, folders, files in os.walk(self.top, onerror=self._cannot_list):
            folder = place[len(self.top) :].replace(os.sep, "/").strip("/")
            if folder and (".git" in folders + files or not (folders or files)):
                self._closed.add(folder)  # Another repository, or a submodule not checked out.
                folders.clear()
                continue
            entries += len(folders) + len(files)
            if entries > MAX_ENTRIES:
                raise InputError(f"{self.top}: over {MAX_ENTRIES:,} files. Name one project.")
            self._read_ignores(folder)
            self._add(folder, sorted(folders + files))
            self.files += [posixpath.join(folder, name) for name in sorted(files)]
            closed = {name for name in folders if not self._enters(posixpath.join(folder, name))}
            self._closed.update(posixpath.join(folder, name) for name in closed)
            folders[:] = sorted(set(folders) - closed)

    def _add(self, folder: str, names: list[str]) -> None:
        self.children[folder] = names
        for name in names:
            for key in {name, posixpath.splitext(name)[0]}:
                self._by_name[key].append(posixpath.join(folder, name))

    def _enters(self, folder: str) -> bool:
        names = folder.split("/")
        if names[-1] in _NEVER_ENTERED or os.path.islink(self.absolute(folder)):
            return False
        holds_rules = names[-1] in _AGENT_FOLDERS or (
            not _AGENT_FOLDERS.isdisjoint(names) and {"rules", "instructions"}.intersection(names)
        )
        return bool(holds_rules) or not self._is_ignored(f"{folder}/")

    def _read_ignores(self, folder: str) -> None:
        patterns: list[str] = []
        for name in (".gitignore",) if folder else (".git/info/exclude", ".gitignore"):
            if os.path.isfile(path := os.path.join(self.top, folder, name)):
                with suppress(OSError):
                    text = Path(path).read_text("utf-8-sig", "replace")
                    patterns += [p for p in text.splitlines() if p.strip() and p[0] != "#"]
        for pattern in patterns:
            self._holding_ignored.update(_parents(posixpath.join(folder, pattern.strip("/ "))))
        if patterns:
            self._ignores[folder] = _spec(patterns)

    def _cannot_list(self, error: OSError) -> None:
        self._closed.add(self.relative(error.filename) or "")
        self.unlisted.append(f"Skipped {error.filename}: cannot be listed ({error.strerror}).")


def _parents(path: str) -> list[str]:
    """From the nearest to the top."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def _spec(patterns: list[str]) -> GitIgnoreSpec:
    """Git passes over a pattern that it cannot read; pathspec refuses the whole file."""
    specs = []
    for pattern in patterns:
        with suppress(ValueError, re.error):
            specs.append(GitIgnoreSpec.from_lines([pattern]))
    return GitIgnoreSpec([compiled for spec in specs for compiled in spec.patterns])
