"""How far a run may go."""

import threading

from msgspec import Struct

from grudgelab.errors import InputError


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: float = 120.0
    steps: int = 10_000
    """Tool calls."""

    def __post_init__(self) -> None:
        if not isinstance(self.seconds, int | float) or not (
            0 < self.seconds <= threading.TIMEOUT_MAX
        ):
            raise InputError(f"The time limit must be finite and above 0, not {self.seconds!r}.")
        if not isinstance(self.steps, int) or self.steps < 1:
            raise InputError(f"The step limit must be a whole number above 0, not {self.steps!r}.")


DEFAULT_LIMITS = Limits()
