"""What an agent did in one run."""

from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta, Struct

Name = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]


class Record(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A stored value. The JSON inside it is shared between copies and must not be changed."""


class Ending(StrEnum):
    FINISHED = "finished"
    CRASHED = "crashed"
    DIVERGED = "diverged"
    """The agent made a call that the cassette has no answer to."""
    TIME_LIMIT = "time_limit"
    STEP_LIMIT = "step_limit"
    UNCONFIRMED = "unconfirmed"
    """A Grudge trace that says "ok" but has no final answer, so it may have been cut short."""


class Call(Record, frozen=True):
    tool: Name
    args: dict[str, Any] = {}
    response: Any = None
    error: str | None = None
    """What the tool raised. Even an empty text means that it failed."""
    answered: bool = True
    """False if the run ended before there was a response or an error."""
    overlap: Count = 0
    """How many later calls began before this one was answered."""
    idx: Count | None = None
    """The step's number in the Grudge trace that it was read from."""


class Trace(Record, frozen=True):
    task: str
    calls: tuple[Call, ...]
    ending: Ending
    answer: Any = None
    problem: str | None = None
    """Why the run did not finish."""
    agent: str | None = None
    skipped: dict[str, int] = {}
    """Steps of a Grudge trace that have no place here, such as model calls, counted by kind."""
    screened: bool = False
    """Whether a redaction setting has been applied. If not, saving applies the default one."""

    @property
    def finished(self) -> bool:
        """Whether the run came to its own end. It says nothing of how the agent behaved."""
        return self.ending is Ending.FINISHED
