"""Deciding which session owns an event that resuming or forking copied into others."""

from datetime import datetime
from math import inf
from operator import attrgetter

from msgspec import Struct

from grudgelab.events.model import Place

_TIME = attrgetter("timestamp")


class Lineage(Struct, array_like=True):
    """What tells an original from its copies: it has none in it, starts first and ends first."""

    holds_copies: bool = False
    first: datetime | None = None
    last: datetime | None = None

    def include(self, places: list[Place]) -> None:
        self.holds_copies |= any(map(attrgetter("copied"), places))
        self.first = self.first or next(filter(None, map(_TIME, places)), None)
        self.last = next(filter(None, map(_TIME, reversed(places))), self.last)

    def precedence(self) -> tuple[bool, float, float]:
        """Sessions claim event ids in ascending order of this."""
        if self.first is None or self.last is None:
            return self.holds_copies, inf, inf
        return self.holds_copies, self.first.timestamp(), self.last.timestamp()
