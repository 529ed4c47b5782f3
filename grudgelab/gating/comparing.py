"""How many runs it takes to tell a fix from the bad agent under another name.

The bad agent runs until it has violated k times, which takes N runs. The fix must then get through
3N runs. If it keeps the rule with the same chance q, it does so with a chance of
(q³ / (1 + q + q² + q³))^k, which is below 4^-k whatever q is.
"""

from math import ceil, log2

from grudgelab.errors import InputError

FIXED_RUNS_PER_BAD_RUN = 3


def violations_needed(error_rate: float) -> int:
    if not isinstance(error_rate, int | float) or not 0 < error_rate < 1:
        raise InputError(f"The error rate must be between 0 and 1, not {error_rate!r}.")
    return ceil(-log2(error_rate) / log2(1 + FIXED_RUNS_PER_BAD_RUN))
