"""How much a pass means. Noise is one-sided: a failure is proof, a pass may be a miss."""

from dataclasses import dataclass

MOST_PASSES = 60


@dataclass
class Noise:
    """A Beta belief about how often a failing world shows its failure, learnt along the way."""

    flaky: bool
    shown: float = 1.0
    missed: float = 2.0

    @property
    def rate(self) -> float:
        return self.shown / (self.shown + self.missed) if self.flaky else 1.0

    def chances_of_misses(self, most: int) -> list[float]:
        """The chance that a failing world passes 0, 1, ... `most` times running."""
        chances = [1.0]
        for earlier in range(most):
            missed = self.missed + earlier
            chances.append(chances[-1] * missed / (missed + self.shown) if self.flaky else 0.0)
        return chances

    def passes_to_reach(self, chance: float) -> int:
        """The fewest straight passes that a failing world gives with at most that chance."""
        chances = self.chances_of_misses(MOST_PASSES if self.flaky else 1)
        return next((passes for passes, left in enumerate(chances) if left <= chance), MOST_PASSES)
