"""A folder's git repository, and worktrees inside one, as `claude --worktree` makes them."""

import os
from pathlib import Path

from msgspec import Struct


class Worktree(Struct, frozen=True):
    folder: str
    repository: str
    removed: bool


def repository_around(start: Path) -> Path | None:
    folders = (start, *start.parents)
    return next((folder for folder in folders if os.path.lexists(folder / ".git")), None)


def worktree_around(cwd: str) -> Worktree | None:
    for folder in (Path(cwd), *Path(cwd).parents):
        if folder.parts[-3:-1] == (".claude", "worktrees"):
            return Worktree(str(folder), str(folder.parents[2]), not os.path.isdir(folder))
        if os.path.lexists(folder / ".git"):
            # A submodule has a `.git` file too, but no entry under `worktrees`.
            entry = Path(".git", "worktrees", folder.name)
            owners = (parent for parent in folder.parents if os.path.isdir(parent / entry))
            owner = next(owners, None) if os.path.isfile(folder / ".git") else None
            return Worktree(str(folder), str(owner), removed=False) if owner else None
    return None
