"""Measuring how often a flaky failure shows. The replays that chose a world overstate it."""

from bisect import bisect_left

from grudgelab.minimising.search import ReplaySearch
from grudgelab.minimising.steps import CONFIRM, RESTORE
from grudgelab.shrinking import World
from grudgelab.shrinking.noise import Noise
from grudgelab.stats import wilson_interval

REPLAYS = 20
_RARE = 2  # failures in those replays; a Scar that shows so seldom is slow to admit and to gate
_ENOUGH_FAILURES, _MOST_TO_LEARN = 10, 60


def learn(search: ReplaySearch) -> None:
    """While the rate is in doubt, each part that is needed takes dozens of passes to prove."""
    search.noise = noise = Noise(flaky=True)
    for _ in range(_MOST_TO_LEARN):
        noise.missed += not search.retest(search.best, "rate")
        if noise.shown > _ENOUGH_FAILURES:
            return


def measure(search: ReplaySearch) -> None:
    """Retries let a search adopt a world that hardly ever fails. If it has, go back."""
    shown = _failures(search, search.best, REPLAYS, CONFIRM)
    earlier = [number for number, step in enumerate(search.steps, 1) if step.kept][:-1]
    if shown > _RARE or not earlier:
        return
    history, longer = search.result("finished"), 2 * REPLAYS
    shown += _failures(search, search.best, REPLAYS, CONFIRM)
    at_first = _failures(search, history.best_after(0), longer, "rate")
    if wilson_interval(at_first, longer)[0] > wilson_interval(shown, longer)[1]:

        def has_sunk(number: int) -> bool:
            failures = _failures(search, history.best_after(number), REPLAYS, "rate")
            return failures / REPLAYS < at_first / longer / 2

        last_sound = earlier[bisect_left(earlier, True, lo=1, key=has_sunk) - 1]
        if search.go_back(history.best_after(last_sound), RESTORE):
            _failures(search, search.best, REPLAYS, CONFIRM)


def _failures(search: ReplaySearch, world: World, replays: int, phase: str) -> int:
    return sum(search.retest(world, phase) for _ in range(replays))
