"""The cuts. Each changes responses or drops entries, and none touches a matcher.

An agent asks for what a listing names, so a listing item is cut first. The entries that it led to
then go unused, and are dropped without a search.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from itertools import count
from typing import Any

from grudgelab.minimising.leads import chain, handles, words
from grudgelab.minimising.parts import ancestors, parts, replaced, without
from grudgelab.minimising.search import ReplaySearch
from grudgelab.predicates.leaves import Path
from grudgelab.scars import Entry
from grudgelab.scars.values import comparable
from grudgelab.shrinking import World, cut_content, drop_items
from grudgelab.shrinking.sieve import sieve

Place = tuple[int, Path]
"""An entry, and a part of its response."""

_LEAD_ODDS = 8.0


def drop_unused(search: ReplaySearch) -> None:
    if len(search.witness.used) < len(search.best):
        search.insist(_only(search.best, search.witness.used), "unused")


def follow_evidence(search: ReplaySearch) -> None:
    """Try the entries that led to the violation, with only the listing items that did."""
    entries = search.entries
    needed, passed = chain(search.witness)
    items = [(place, value) for place, value in _listing_items(search) if place[0] in needed]
    leading = {place for place, value in items if _mentions(place, value, passed)}
    listings = {(index, path[:-1]) for index, path in leading}
    others = [
        (index, path)
        for (index, path), _ in items
        if (index, path[:-1]) in listings and (index, path) not in leading
    ]
    pruned = search.answering(_responses_without(entries, others))
    # The agent may go on to calls that the chain does not show, such as closing a ticket.
    if not (needed and search.insist(_only(pruned, needed), "evidence")):
        search.insist(pruned, "evidence")


def drop_listing_items(search: ReplaySearch) -> None:
    for depth in count(1):
        deep_enough = [place for place, _ in _listing_items(search) if len(place[1]) >= depth]
        if not deep_enough:
            return
        _sift(search, [[place] for place in deep_enough if len(place[1]) == depth], "listing")


def cut_listing_texts(search: ReplaySearch) -> None:
    """A listing may also come as lines, prose or JSON text."""
    asked = _asked(search)
    _cut_texts(search, "listing", lambda text, entry: len(words(text) & asked) > 2)


def drop_repeats(search: ReplaySearch) -> None:
    """Without an entry that it uses an agent diverges, unless another answers in its place."""
    entries = search.entries
    calls = {index: (entry.tool, comparable(entry.args)) for index, entry in entries.items()}
    copies = Counter(calls.values())
    loose = {entry.tool for entry in entries.values() if entry.match != "exact" or entry.blanks}
    tools = Counter(entry.tool for entry in entries.values())
    may_diverge = not search.witness.trace.finished
    drop_items(
        search,
        [
            [index]
            for index, (tool, args) in calls.items()
            if may_diverge or copies[tool, args] > 1 or (tool in loose and tools[tool] > 1)
        ],
    )


def drop_fields(search: ReplaySearch) -> None:
    """A field goes from all of a tool's responses at once if it can, and else from each alone."""
    for depth in count(1):
        if not any(len(path) >= depth for (_, path), _ in _cuttable(search)):
            return
        _sift(search, _fields(search, depth), "fields")
        shared = [places for places in _fields(search, depth) if len(places) > 1]
        _sift(search, [[place] for places in shared for place in places], "fields")


def cut_texts(search: ReplaySearch) -> None:
    # A text that the agent sends on whole is held in place by the matcher of that call.
    sent = {leaf for call in search.witness.trace.calls for leaf in _strings(call.args)}
    _cut_texts(search, "text", lambda text, entry: text not in sent or text in _strings(entry.args))


def _cut_texts(search: ReplaySearch, phase: str, wanted: Callable[[str, Entry], bool]) -> None:
    def places() -> list[tuple[Place, str]]:
        entries = search.entries
        return [
            (place, value)
            for place, value in _cuttable(search)
            if isinstance(value, str) and value and wanted(value, entries[place[0]])
        ]

    asked = _asked(search)
    for (index, path), text in places():
        if index not in search.best:
            continue
        response = search.entries[index].response

        def fails(part: str, index: int = index, path: Path = path, old: Any = response) -> bool:
            return search.attempt(search.answering({index: replaced(old, path, part)}), phase)

        cut_content(text, fails, search.noise, asked)
        drop_unused(search)


def _sift(search: ReplaySearch, units: Sequence[Sequence[Place]], phase: str) -> None:
    """Keep the units that the failure needs."""
    if not units:
        return
    entries, asked, values = search.entries, _asked(search), dict(_cuttable(search))
    weights = [
        _LEAD_ODDS if any(_mentions(place, values[place], asked) for place in unit) else 1.0
        for unit in units
    ]

    def fails(chosen: Sequence[int]) -> bool:
        left_out = set(range(len(units))).difference(chosen)
        places = (place for unit in left_out for place in units[unit])
        return search.attempt(search.answering(_responses_without(entries, places)), phase)

    sieve(weights, fails, search.noise)
    drop_unused(search)


def _cuttable(search: ReplaySearch) -> Iterator[tuple[Place, Any]]:
    """Every part of every response, but for the text that flowed and what holds it."""
    spared = {
        (link.entry, path)
        for link in search.witness.evidence
        if link.role == "source"
        for path in (*ancestors(link.path), link.path)
    }
    # With several flows any but one may go. The trial sees to it that one stays whole.
    if sum(link.role == "source" for link in search.witness.evidence) > 1:
        spared = set()
    for index, entry in search.entries.items():
        for path, value in parts(entry.response):
            if (index, path) not in spared:
                yield (index, path), value


def _listing_items(search: ReplaySearch) -> list[tuple[Place, Any]]:
    """The elements of lists, and the members of objects whose keys the agent asks for."""
    asked = _asked(search)
    return [
        ((index, path), value)
        for (index, path), value in _cuttable(search)
        if path and (isinstance(path[-1], int) or not asked.isdisjoint(words(path[-1])))
    ]


def _fields(search: ReplaySearch, depth: int) -> list[list[Place]]:
    """The places of each field at that depth."""
    entries = search.entries
    fields: defaultdict[Hashable, list[Place]] = defaultdict(list)
    for (index, path), _ in _cuttable(search):
        if len(path) == depth and isinstance(path[-1], str):
            names = tuple(key if isinstance(key, str) else None for key in path)
            fields[entries[index].tool, names].append((index, path))
    return list(fields.values())


def _responses_without(entries: dict[int, Entry], places: Iterable[Place]) -> dict[int, Any]:
    paths: defaultdict[int, list[Path]] = defaultdict(list)
    for index, path in places:
        paths[index].append(path)
    return {index: without(entries[index].response, gone) for index, gone in paths.items()}


def _asked(search: ReplaySearch) -> set[str]:
    return {handle for call in search.witness.trace.calls for handle in handles(call.args)}


def _mentions(place: Place, value: Any, wanted: Set[str]) -> bool:
    key = place[1][-1]
    return not wanted.isdisjoint(words([key, value] if isinstance(key, str) else value))


def _strings(value: Any) -> list[str]:
    return [part for _, part in parts(value) if isinstance(part, str)]


def _only(world: World, indexes: Set[int]) -> World:
    return {index: item for index, item in world.items() if index in indexes}
