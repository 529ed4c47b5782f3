"""The one primitive: of nested candidates, find the smallest that fails."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import log2

from grudgelab.shrinking.noise import Noise

SURPRISE = 0.002  # spread over all answers, so a wrong prior costs at most about nine more calls


def find_edge(
    prior: Sequence[float], fails: Callable[[int], bool], noise: Noise, confidence: float
) -> list[float]:
    """Find the least `size` that fails, given that the last one of `prior` does.

    Returns the belief in each size up to the least one seen to fail, which is so the last.
    """
    floor = SURPRISE * (sum(prior) or 1.0) / len(prior)
    weights = [weight + floor for weight in prior]
    misses = [0] * len(weights)  # passes that were bad luck, if this size is the answer
    while True:
        chances = noise.chances_of_misses(misses[0])
        belief = [weight * chances[count] for weight, count in zip(weights, misses, strict=True)]
        below = list(accumulate(belief))
        if len(belief) == 1 or below[-2] <= (1 - confidence) * below[-1] * noise.flaky:
            belief = [weight / below[-1] for weight in belief]
            noise.missed += sum(share * count for share, count in zip(belief, misses, strict=True))
            return belief
        size = _most_telling(below, noise.rate)
        if fails(size):
            noise.missed += misses[size]
            misses = [count - misses[size] for count in misses[: size + 1]]
            del weights[size + 1 :]
        else:
            misses[: size + 1] = [count + 1 for count in misses[: size + 1]]


def _most_telling(below: list[float], rate: float) -> int:
    """The size whose verdict carries most information: the median, or lower under noise."""

    def information(size: int) -> float:
        share = below[size] / below[-1]
        return _entropy(share * rate) - share * _entropy(rate)

    ideal = 1 / (rate * (1 + 2 ** (_entropy(rate) / rate)))  # the capacity of a Z-channel
    above = min(bisect_left(below, ideal * below[-1]), len(below) - 2)
    return max(above, max(above - 1, 0), key=information)


def _entropy(chance: float) -> float:
    return -sum(part * log2(part) for part in (chance, 1 - chance) if part > 0)
