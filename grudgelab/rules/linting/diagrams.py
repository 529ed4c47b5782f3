"""Reading the paths out of a drawn folder tree."""

import posixpath
import re
from collections.abc import Iterator

_MOST_DEPTH = 40
_BRANCH = re.compile(r"[├└]─|[|`+]-- ")
_ENTRY = re.compile(r"(?P<lead>(?:[\s│├└─|`-]|\+(?=-))*)(?P<name>[^\s│├└─]*)(?P<rest>.*)")


def is_diagram(lines: list[str]) -> bool:
    """Drawn with branches, or as names indented under a `folder/`."""
    if any(_BRANCH.search(line) for line in lines):
        return not any("┌" in line for line in lines)
    first = [line.partition("#")[0].strip() for line in lines[:1]]
    indented = len(lines) > 1 and lines[1].startswith(" ")
    return indented and first[0].endswith("/") and " " not in first[0]


def diagram_entries(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """The index of each entry's line, its path from the drawing's top, and its comment."""
    parents: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        entry = _ENTRY.match(line)
        if not (entry and entry["name"]) or entry["name"].startswith("#"):
            continue
        column, name, rest = entry.end("lead"), entry["name"], entry["rest"]
        while parents and parents[-1][0] >= column:
            parents.pop()
        if len(parents) > _MOST_DEPTH:
            return
        if not parents:
            name = name.lstrip("/") or "."
        path = posixpath.join(parents[-1][1] if parents else "", name.lstrip("/"))
        # Running text, or a name with a space in it, is no entry that can be looked up.
        if re.match(r" \w", rest) and not name.endswith("/"):
            path += " …"
        parents.append((column, path))
        yield number, path, rest
