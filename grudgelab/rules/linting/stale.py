"""Paths that an instruction file relies on, and that are not there."""

import os
import posixpath
from collections.abc import Iterator
from itertools import groupby

from grudgelab.rules.linting.claims import (
    CUES,
    heads_an_entry,
    is_claimed,
    is_file,
    is_pointed_at,
    path_in,
)
from grudgelab.rules.linting.lookup import Lookup
from grudgelab.rules.linting.mentions import Form, Mention, mentions_in
from grudgelab.rules.linting.results import Check, Finding, Severity
from grudgelab.rules.linting.survey import Survey, Surveyed
from grudgelab.rules.linting.tree import Tree

_Named = list[tuple[Mention, str]]


def stale_paths(survey: Survey) -> Iterator[Finding]:
    broken_imports = {(setback.path, setback.target) for setback in survey.disk.setbacks.values()}
    for file in survey.files.values():
        yield from (f for f in _stale_in(file) if (f.file, f.subject) not in broken_imports)


def _stale_in(file: Surveyed) -> Iterator[Finding]:
    """Each missing path once, at its first mention, and nothing from inside a missing folder."""
    lookup = _lookup(file, file.tree) if file.tree else None
    reported: set[str] = set()
    named = ((m, path) for m in mentions_in(file.text) if (path := path_in(m)))
    for _, group in groupby(named, key=lambda pair: pair[0].block):
        for mention, path in _missing(list(group), file, lookup):
            parts = (lookup.key(path) if lookup else path).split("/")
            if reported.isdisjoint("/".join(parts[: end + 1]) for end in range(len(parts))):
                reported.add("/".join(parts))
                likely = lookup and not _is_on_machine(path, file) and lookup.likely(path)
                hint = f" Did you mean `{likely}`?" if likely else ""
                message = f"`{path.removeprefix('./')}` does not exist.{hint}"
                yield Finding(
                    Check.STALE_PATH, Severity.WARNING, file.path, mention.line, message, path
                )


def _lookup(file: Surveyed, tree: Tree) -> Lookup | None:
    """None for a file that is kept here but speaks of other projects, such as a template."""
    places = (file.root, os.path.dirname(file.path), os.path.dirname(file.real_path), tree.top)
    starts = [start for place in places if place and (start := tree.relative(place)) is not None]
    if file.root and file.project and file.root != file.project:
        below = os.path.relpath(file.root, file.project).split(os.sep)
        if any(map(CUES["borrowed"].fullmatch, below)):
            return None
    return Lookup(tree, starts)


def _missing(block: _Named, file: Surveyed, lookup: Lookup | None) -> _Named:
    missing = [
        (mention, path)
        for mention, path in block
        if _is_on_machine(path, file) and not os.path.lexists(os.path.expanduser(path))
    ]
    inside = [(m, path) for m, path in block if not (path[0] == "~" or _is_on_machine(path, file))]
    if lookup and inside:
        drawn = [pair for pair in inside if pair[0].form is Form.DIAGRAM]
        missing += _missing_from_diagram(drawn, lookup)
        entries = [path for mention, path in inside if heads_an_entry(mention)]
        is_index = _is_a_map(entries, lookup)
        missing += [
            (mention, path)
            for mention, path in inside
            if mention.form is not Form.DIAGRAM
            and not lookup.exists(path)
            and _is_of_this_project(mention, path, lookup, is_index)
            and not lookup.is_unknowable(path)
        ]
    return [(mention, path) for mention, path in missing if is_claimed(mention, path)]


def _is_on_machine(path: str, file: Surveyed) -> bool:
    """A shared file's `~/` and `/opt/` are on other people's machines too."""
    if path.startswith(os.path.expanduser("~/")) or (
        file.tree and path.startswith(f"{file.tree.top}/")
    ):
        return True
    is_place = path.startswith("~/") or (path[0] == "/" and "/" in path[1:] and is_file(path))
    return file.personal and is_place


def _is_a_map(paths: list[str], lookup: Lookup) -> bool:
    """Whether a list or a drawing is a map of this project, and not a plan or a pattern."""
    found = sum(map(lookup.exists, paths))
    return found >= 2 and 3 * found >= len(paths)


def _missing_from_diagram(entries: _Named, lookup: Lookup) -> _Named:
    top = entries[0][1].rstrip("/") + "/" if entries else ""
    if all(f"{path}/".startswith(top) for _, path in entries):
        # The top line is often the project's name, which is no folder inside it.
        bare = [(m, path[len(top) :]) for m, path in entries if path[len(top) :]]
        if not lookup.has_folder(top) or _found(bare, lookup, here=True) > _found(entries, lookup):
            entries = bare
    if not _is_a_map([path for _, path in entries], lookup):
        return []
    return [
        (mention, path)
        for mention, path in entries
        if (is_file(path) or path.endswith("/"))
        and not lookup.exists(path)
        and (not _parent(path) or lookup.has_folder(_parent(path)))
        and not lookup.is_unknowable(path)
    ]


def _found(entries: _Named, lookup: Lookup, here: bool = False) -> int:
    return sum(lookup.exists(p) and (not here or lookup.starts_here(p)) for _, p in entries)


def _is_of_this_project(mention: Mention, path: str, lookup: Lookup, is_index: bool) -> bool:
    """Branches, packages, routes and other repositories have slashes in their names too."""
    if mention.form is Form.LINK:
        return (is_file(path) or path.endswith("/")) and not path.startswith("www.")
    first, _, rest = path.removeprefix("./").strip("/").partition("/")
    listed = is_index and heads_an_entry(mention)
    if path[0] == "/" and not (rest and lookup.starts_here(path) and is_file(path)):
        return False
    if mention.form in (Form.PROSE, Form.COMMAND) and not is_file(path):
        return False
    if mention.form is Form.COMMAND:
        # An argument is often only a sample, unless a file of that name is elsewhere.
        return is_pointed_at(mention) or bool(rest and lookup.moved_to(path))
    if not rest:
        sent = path.endswith(".md") and mention.form is Form.SPAN and is_pointed_at(mention)
        return sent or (listed and (is_file(path) or path.endswith("/")))
    is_usual = CUES["usual"].fullmatch(first) and (is_file(path) or is_pointed_at(mention))
    is_local = lookup.starts_here(path) or is_usual
    if is_file(first) or (not is_local and lookup.is_at_a_start(rest)):
        return False  # Two file names, or a path that starts with the repository's name.
    if not (is_file(path) or path.endswith("/")):
        return lookup.starts_here(path) and (listed or is_pointed_at(mention))
    return bool(is_local or listed) or (is_file(path) and lookup.has_folder(_parent(path)))


def _parent(path: str) -> str:
    return posixpath.dirname(path.rstrip("/"))
