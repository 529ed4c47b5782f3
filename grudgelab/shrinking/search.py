"""The state that all passes share: the test, its budget, the best world and the history."""

from collections.abc import Callable, Iterable
from inspect import isawaitable

from grudgelab.errors import InputError, NotReproducedError
from grudgelab.shrinking.history import Attempt, Edit, Ending, Shrunk, World, byte_size, mask_of
from grudgelab.shrinking.noise import Noise

FIRST_TRIES = 30  # a failure that shows one time in five is overlooked once in 800 runs
HINT_DOUBT = 0.1


class _BudgetSpentError(Exception):
    """Unwinds whichever pass is running."""


class Search:
    """Passes propose candidates; one is adopted only once it has been seen to fail."""

    def __init__(
        self,
        items: Iterable[str],
        fails: Callable[[World], object],
        *,
        flaky: bool = False,
        budget: int | None = None,
        on_attempt: Callable[[Attempt], object] | None = None,
    ) -> None:
        self.original = _checked(items)
        if budget is not None and budget < 1:
            raise InputError(f"The budget is {budget}, but checking the input takes one call.")
        self.world: World = dict(enumerate(self.original))
        """What the passes are cutting: the last candidate that failed."""
        self.best: World = self.world
        self.noise = Noise(flaky)
        self.history: list[Attempt] = []
        self._fails, self._budget, self._on_attempt = fails, budget, on_attempt
        self._verdicts: dict[tuple[str, int], bool] = {}
        self._best_rank: tuple[int, int] | None = None

    def run(self, passes: Callable[["Search"], object]) -> Shrunk:
        """Check the input, then run `passes` until they end, the budget does or Ctrl-C comes."""
        try:
            self._reproduce()
            passes(self)
        except _BudgetSpentError:
            return self.result("budget")
        except KeyboardInterrupt:
            if self._best_rank is None:
                raise  # nothing has been seen to fail, so there is no best world
            return self.result("interrupted")
        return self.result("finished")

    def result(self, ending: Ending) -> Shrunk:
        items, indexes = list(self.best.values()), list(self.best)
        return Shrunk(items, indexes, ending, self.original, tuple(self.history))

    def without(self, indexes: Iterable[int]) -> World:
        dropped = set(indexes)
        return {index: text for index, text in self.world.items() if index not in dropped}

    def only(self, indexes: Iterable[int]) -> World:
        return self.without(self.world.keys() - set(indexes))

    def attempt(self, candidate: World, phase: str) -> bool:
        """Whether the candidate fails, at the cost of one call at most. If so it is adopted."""
        mask = mask_of(candidate, len(self.original))
        key = mask, hash(tuple(candidate.values()))
        if key in self._verdicts:
            failed = self._verdicts[key]
        else:
            failed = self._call(candidate)
            if failed or not self.noise.flaky:
                self._verdicts[key] = failed
            self._record(candidate, mask, phase, failed)
        if failed:
            self.world = candidate
        return failed

    def insist(self, candidate: World, phase: str, doubt: float = HINT_DOUBT) -> bool:
        """Like `attempt`, but retry until a flaky failure would be missed with chance `doubt`."""
        for misses in range(self.noise.passes_to_reach(doubt)):
            if self.attempt(candidate, phase):
                self.noise.missed += misses
                return True
        return False

    def retest(self, candidate: World, phase: str) -> bool:
        """A fresh call, whatever is remembered of that candidate."""
        failed = self._call(candidate)
        self._record(candidate, mask_of(candidate, len(self.original)), phase, failed)
        return failed

    def go_back(self, candidate: World, phase: str) -> bool:
        """Make a larger world the best, once it has failed again."""
        for _ in range(FIRST_TRIES):
            if failed := self._call(candidate):
                self._best_rank = None
            self._record(candidate, mask_of(candidate, len(self.original)), phase, failed)
            if failed:
                return True
        return False

    def take_as_flaky(self) -> None:
        """From now on, and for the passes remembered so far, a pass is weak evidence."""
        self.noise.flaky = True
        self._verdicts = {key: True for key, failed in self._verdicts.items() if failed}

    def why_it_passed(self) -> str | None:
        """A subclass whose test can tell gives the reason for the latest pass, for the history."""
        return None

    def _reproduce(self) -> None:
        tries = min(FIRST_TRIES if self.noise.flaky else 1, self._budget or FIRST_TRIES)
        for _ in range(tries):
            if self.attempt(self.world, "check"):
                return
            self.noise.missed += 1
        advice = "" if self.noise.flaky else " If it fails only sometimes, say that it is flaky."
        raise NotReproducedError(
            f"The input failed in 0 of {tries} runs, so there is nothing to shrink.{advice}"
        )

    def _call(self, candidate: World) -> bool:
        if self._budget is not None and len(self.history) >= self._budget:
            raise _BudgetSpentError
        verdict = self._fails(candidate)
        if isawaitable(verdict):  # always true, so everything would be cut
            getattr(verdict, "close", bool)()
            raise InputError("The test returned an awaitable. It must return True or False.")
        return bool(verdict)

    def _record(self, candidate: World, mask: str, phase: str, failed: bool) -> None:
        # Fewer items come before fewer bytes, because an item's content can still be cut.
        rank = len(candidate), sum(map(byte_size, candidate.values()))
        kept = failed and (self._best_rank is None or rank < self._best_rank)
        edits = tuple(
            Edit(index, byte_size(text), text if kept else None)
            for index, text in candidate.items()
            if text != self.best.get(index, self.original[index])
        )
        why = None if failed else self.why_it_passed()
        attempt = Attempt(phase, failed, kept, mask, edits, *rank, why)
        self.history.append(attempt)
        self.noise.shown += failed
        if kept:
            self.best, self._best_rank = candidate, rank
        if self._on_attempt:
            self._on_attempt(attempt)


def _checked(items: Iterable[object]) -> tuple[str, ...]:
    if isinstance(items, str):
        raise InputError("The items are one string. Pass a list of strings, such as [text].")
    texts = []
    for index, item in enumerate(items):
        if not isinstance(item, str):
            raise InputError(f"Item {index} is of type {type(item).__name__}. Pass strings.")
        texts.append(item)
    return tuple(texts)
