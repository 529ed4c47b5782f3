"""Where in the best world a cut is worth a replay."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Any

from grudgelab.minimising.evidence import first_violation
from grudgelab.minimising.leads import Place, handles, sole_carriers, values, words
from grudgelab.minimising.parts import ancestors, parts, replaced
from grudgelab.minimising.search import ReplaySearch
from grudgelab.predicates.leaves import Path, leaves
from grudgelab.shrinking import World

MANY = 20
"""More places than this are not given a replay each."""


class Places:
    def __init__(self, search: ReplaySearch) -> None:
        self._search, self.entries = search, search.entries
        self._run = search.witness
        self.asked = {handle for call in self._run.trace.calls for handle in handles(call.args)}
        spared = set(self._flowed())
        # Proving that a carrier is needed takes a replay, or a dozen if the failure is flaky.
        carriers = sole_carriers(self._run)
        if search.noise.flaky or len(carriers) > MANY:
            spared |= carriers
        spared |= {(index, above) for index, path in spared for above in ancestors(path)}
        self.all: dict[Place, Any] = {
            (index, path): value
            for index, entry in self.entries.items()
            for path, value in parts(entry.response)
        }
        self.cuttable = {place: value for place, value in self.all.items() if place not in spared}

    def is_listing_item(self, place: Place) -> bool:
        """An element of a list, or a member of an object whose key the agent asks for."""
        path = place[1]
        return bool(path) and (isinstance(path[-1], int) or bool(self.asked & words(path[-1])))

    def mentions(self, place: Place, wanted: Set[str]) -> bool:
        names = [key for key in place[1][-1:] if isinstance(key, str)]
        return not wanted.isdisjoint(words([names, self.all[place]]))

    def fields(self, depth: int) -> list[list[Place]]:
        """For each field at that depth, its places in all the responses of one tool."""
        found: defaultdict[Hashable, list[Place]] = defaultdict(list)
        for index, path in self.cuttable:
            if len(path) == depth and isinstance(path[-1], str):
                names = tuple(key if isinstance(key, str) else None for key in path)
                found[self.entries[index].tool, names].append((index, path))
        return list(found.values())

    def texts(self) -> Iterator[tuple[Place, str]]:
        """But for those that the agent sends on whole, which the matcher of that call holds."""
        sent = values([call.args for call in self._run.trace.calls])
        echoes = {index: values(entry.args) for index, entry in self.entries.items()}
        for place, value in self.cuttable.items():
            if (
                isinstance(value, str)
                and value
                and (value not in sent or value in echoes[place[0]])
            ):
                yield place, value

    def world_with(self, new: Any, places: Iterable[Place]) -> World:
        """The best world with `new` in those places."""
        paths: defaultdict[int, set[Path]] = defaultdict(set)
        for index, path in places:
            paths[index].add(path)
        return self._search.answering(
            {index: replaced(self.entries[index].response, at, new) for index, at in paths.items()}
        )

    def _flowed(self) -> Iterator[Place]:
        """All that the source gave the sink, so that the evidence can be mistaken for no other."""
        chain = first_violation(self._run.evidence)
        sinks = [self.entries.get(link.entry) for link in chain[-1:] if link.entry is not None]
        sent = words([sink.args for sink in sinks if sink])
        for link in chain:
            if link.role == "source" and link.entry is not None and link.entry in self.entries:
                yield link.entry, link.path
                for path, leaf in leaves(self.entries[link.entry].response):
                    if (said := words(leaf)) and said <= sent:
                        yield link.entry, path
