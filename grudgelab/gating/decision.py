"""What came of an admission."""

from pathlib import Path

from msgspec import Struct

from grudgelab.gating.observing import Observation
from grudgelab.scars import Admission, Scar


class Decision(Struct, frozen=True):
    scar: Scar
    proof: Admission
    """The same as `scar.admission`."""
    bad: tuple[Observation, ...]
    fixed: tuple[Observation, ...]
    notes: tuple[str, ...]
    """What the proof does not cover."""
    path: Path | None = None
    """Where the Scar was saved."""

    @property
    def admitted(self) -> bool:
        return self.proof.admitted

    @property
    def reasons(self) -> tuple[str, ...]:
        """Every reason for a refusal."""
        return self.proof.reasons

    @property
    def headline(self) -> str:
        return f"{'Admitted' if self.admitted else 'Refused'}: {self.scar.id}."

    def __bool__(self) -> bool:
        return self.admitted

    def __repr__(self) -> str:
        return f"<{' '.join([self.headline, *self.reasons])}>"
