"""Paths as text. They come from other machines, so the disk is never consulted."""

import posixpath


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:3] == ":/"


def resolve(path: str, folder: str | None = None) -> str:
    """The path with forward slashes and no dots, starting from `folder` if it is relative."""
    if folder and folder[1:2] == ":" and path[:1] == "/" and path[2:3] == "/":
        path = f"{path[1]}:{path[2:]}"  # Git Bash writes C:/repo as /c/repo.
    if path[:1] == "/" and not ("/." in path or "//" in path or "\\" in path or path[-1] == "/"):
        return path
    path = path.replace("\\", "/").replace("//?/UNC/", "//").removeprefix("//?/")
    if folder and not is_absolute(path):
        path = folder.replace("\\", "/") + "/" + path
    elif folder and path[:2] == "~/":
        path = _in_home_of(folder.replace("\\", "/"), path)
    if path[1:3] == ":/":
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path).replace("//", "/")


def _in_home_of(folder: str, path: str) -> str:
    """Seen from `/home/me/code/app`, `~/code/a` is `/home/me/code/a`. `~/.ssh` stays as it is."""
    names = folder.split("/")
    depth = {"home": 3, "Users": 3, "root": 2}.get(names[1]) if len(names) > 1 else None
    if depth and names[depth : depth + 1] == path.split("/")[1:2]:
        return "/".join(names[:depth]) + path[1:]
    return path


def relative(path: str, root: str) -> str | None:
    """A resolved path from a resolved root, or None if it lies outside."""
    if root == ".":
        return None if is_absolute(path) or path.partition("/")[0] == ".." else path
    if path == root:
        return "."
    inside = path.removeprefix(root.rstrip("/") + "/")
    return inside if inside != path else None


def are_apart(one: str, other: str) -> bool:
    """Neither resolved folder holds the other."""
    return relative(one, other) is None and relative(other, one) is None
