"""Find which units of a list are needed. A unit may be an item, a group, a line or a JSON leaf."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from math import log2

from grudgelab.shrinking import priors
from grudgelab.shrinking.edge import find_edge
from grudgelab.shrinking.noise import Noise

Test = Callable[[Sequence[int]], bool]
"""Whether the failure shows with only these units. If it does, the caller adopts them."""

MOVE_ON = 0.8  # a hasty guess is cheap to correct, so the belief to move on is low
DOUBT = 0.01  # the chance left that a unit called needed is not
EXPECTED_NEEDED = 2.0
FEWEST_FOR_BLOCKS = 16
SHORT_RUN = 4  # a longer run is probably one cause, so it is tested only as a whole


def sieve(
    weights: Sequence[float], fails: Test, noise: Noise, expected: float = EXPECTED_NEEDED
) -> list[int]:
    """The needed units, given that all together fail. `weights` say which are more suspect."""
    return _sweep(range(len(weights)), priors.scattered(weights, expected), fails, noise)


def sieve_in_blocks(count: int, fails: Test, noise: Noise) -> list[int]:
    """The needed units of a list in which units may depend on each other.

    A unit can seem needed only because a bystander that depends on it is still there. Finding
    blocks first and units second takes about as many calls as one sweep, but judges each unit when
    most bystanders are gone, which saves testing every survivor again.
    """
    if noise.flaky or count < FEWEST_FOR_BLOCKS:
        needed = sieve([1.0] * count, fails, noise)
        return needed if noise.flaky else _drop_pairs(_drop_singles(needed, fails), fails)
    width = 1 << round(log2(count) / 2)  # near the square root, and it halves evenly
    blocks = [range(start, min(start + width, count)) for start in range(0, count, width)]

    def units_of(chosen: Sequence[int]) -> list[int]:
        return [unit for block in chosen for unit in blocks[block]]

    sizes = [len(block) for block in blocks]
    chosen = sieve(sizes, lambda some: fails(units_of(some)), noise)
    prior = priors.one_per_block(width, density=len(chosen) / (count + width))
    needed = _sweep(units_of(chosen), prior, fails, noise)
    if len({unit // width for unit in needed}) < len(chosen):  # a sure sign of dependence
        needed = _drop_singles(needed, fails)
    return _drop_pairs(needed, fails)


def _sweep(units: Sequence[int], prior: priors.Prior, fails: Test, noise: Noise) -> list[int]:
    """The last unit of the shortest failing prefix is needed; keep it and repeat to its left."""
    found: list[int] = []
    passes: list[range] = []  # what each candidate that passed had left out
    open_units, missed_before = len(units), noise.missed
    belief = [0.0] * open_units + [1.0]

    def fails_with(positions: Sequence[int]) -> bool:
        return fails([units[position] for position in positions])

    def prefix_fails(length: int) -> bool:
        failed = fails_with([*range(length), *reversed(found)])
        if not failed:
            passes.append(range(length, open_units))
        return failed

    while open_units:
        # If the last find was bad luck, the real unit is where the last belief had it.
        fresh = prior(open_units, found)
        mixed = [belief[-1] * new + old for new, old in zip(fresh, [*belief[:-1], 0], strict=False)]
        belief = find_edge(mixed, prefix_fails, noise, MOVE_ON)
        if len(belief) == 1:
            break
        open_units = len(belief) - 2
        found.append(open_units)
    found.reverse()
    if noise.flaky:
        noise.missed = missed_before  # estimates give way to a count
        found = _settle_doubts(found, passes, len(units), fails_with, noise)
    return [units[position] for position in found]


def _settle_doubts(
    found: list[int], passes: list[range], count: int, fails: Test, noise: Noise
) -> list[int]:
    """Retest each find until the passes that it alone explains are too many to be luck."""
    missed_before = noise.missed
    while True:
        explained: Counter[int] = Counter()
        noise.missed = missed_before
        for gap in passes:
            first = bisect_left(found, gap.start)
            left_out = bisect_left(found, gap.stop) - first
            noise.missed += left_out == 0
            if left_out == 1:
                explained[found[first]] += 1
        enough = noise.passes_to_reach(DOUBT * len(found) / max(count, 1))
        doubtful = min(found, key=explained.__getitem__, default=None)
        if doubtful is None or explained[doubtful] >= enough:
            return found
        rest = [unit for unit in found if unit != doubtful]
        if fails(rest):
            found = rest
        else:
            passes.append(range(doubtful, doubtful + 1))


def _drop_singles(needed: list[int], fails: Test) -> list[int]:
    for unit in reversed(needed):
        rest = [other for other in needed if other != unit]
        if fails(rest):
            needed = rest
    return needed


def _drop_pairs(needed: list[int], fails: Test) -> list[int]:
    """Neighbours such as an opening and its closing can only go together."""
    for run in unbroken_runs(needed):
        for together in pairwise(run) if len(run) <= SHORT_RUN else [run]:
            rest = [unit for unit in needed if not together[0] <= unit <= together[-1]]
            if 0 < len(rest) == len(needed) - len(together) and fails(rest):
                needed = rest
    return needed


def unbroken_runs(units: Sequence[int]) -> list[list[int]]:
    runs = groupby(enumerate(units), key=lambda pair: pair[1] - pair[0])
    return [[unit for _, unit in run] for _, run in runs]
