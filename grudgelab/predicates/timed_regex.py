"""A regular expression that cannot run for ever. Python's own `re` has no time limit."""

from time import thread_time

import regex

from grudgelab.errors import PredicateError

_MOST_SECONDS = 2.0
_SECONDS_PER_CHARACTER = 2e-6
"""What a search earns back. An honest pattern needs about a hundredth of it."""
_SECONDS_PER_SEARCH = 1e-4


class TimedRegex:
    """Searches share one allowance, so that many slow ones cannot add up to a hang either."""

    def __init__(self, source: str) -> None:
        self._pattern = regex.compile(source, regex.MULTILINE)
        self._allowance = _MOST_SECONDS

    def finditer(self, text: str) -> list[regex.Match[str]]:
        earned = _SECONDS_PER_SEARCH + _SECONDS_PER_CHARACTER * len(text)
        allowance, start = max(self._allowance, 0) + earned, thread_time()
        try:
            found = list(self._pattern.finditer(text, timeout=allowance))
        except TimeoutError:
            self._allowance = _MOST_SECONDS
            raise PredicateError(
                f"regex {self._pattern.pattern[:200]!r} was stopped for taking too long. Look for "
                "a repeat inside a repeat, or for alternatives that overlap, as in (a|aa)+."
            ) from None
        self._allowance = min(allowance - (thread_time() - start), _MOST_SECONDS)
        return found
