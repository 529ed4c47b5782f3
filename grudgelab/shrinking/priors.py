"""Where the next needed unit may be, looking left from the last one found.

A prior decides which question is asked first. It changes the cost, and never what counts as proof.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

Prior = Callable[[int, Sequence[int]], list[float]]
"""From the number of open units and those found (right to left), a weight per prefix length."""

SPREAD = 1.2  # the Gamma shape of the number of needed units; the lower, the heavier its tail
NOTHING_NEEDED = 0.02
NEIGHBOUR, STREAK = 0.05, 0.6
EMPTY_BLOCK = 0.05


def scattered(weights: Sequence[float], expected: float) -> Prior:
    """Needed units fall in proportion to `weights`, at a rate learnt from those found so far."""
    total = sum(weights)
    starts = [start / total for start in accumulate(weights, initial=0.0)]

    def prior(open_units: int, found: Sequence[int]) -> list[float]:
        shape, exposure = SPREAD + len(found), SPREAD / expected + 1
        clear = [
            ((exposure - starts[open_units]) / (exposure - start)) ** shape
            for start in starts[: open_units + 1]
        ]
        chances = [clear[0], *(clear[unit + 1] - clear[unit] for unit in range(open_units))]
        if not found:
            chances[0] = NOTHING_NEEDED * (1 - clear[0])
        return _favour_neighbour(chances, found)

    return prior


def one_per_block(width: int, density: float) -> Prior:
    """Each run of `width` units was needed as a whole, so it probably holds a needed unit."""

    def hazards(open_units: int, found: Sequence[int]) -> Iterator[float]:
        explained = found[-1] // width if found else None
        for unit in reversed(range(open_units)):
            block, offset = divmod(unit, width)
            alone = 1 / (offset + 1 + EMPTY_BLOCK * width)
            yield density if block == explained else max(alone, density)

    def prior(open_units: int, found: Sequence[int]) -> list[float]:
        chances, clear = [], 1.0
        for hazard in hazards(open_units, found):
            chances.append(clear * hazard)
            clear *= 1 - hazard
        return _favour_neighbour([clear, *reversed(chances)], found)

    return prior


def _favour_neighbour(chances: list[float], found: Sequence[int]) -> list[float]:
    total = sum(chances)
    in_streak = len(found) > 1 and found[-2] == found[-1] + 1
    extra = STREAK if in_streak else NEIGHBOUR if found else 0.0
    chances = [chance * (1 - extra) / total for chance in chances]
    chances[-1] += extra
    return chances
