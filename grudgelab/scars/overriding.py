"""Laying what a caller gives over what a Scar has stored."""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

Stored = TypeVar("Stored", bound=Struct)


def overridden(stored: Stored, **given: Any) -> Stored:
    """None keeps what is stored. The value is built anew, so that its checks run."""
    changes = {name: value for name, value in given.items() if value is not None}
    return type(stored)(**asdict(stored) | changes)
