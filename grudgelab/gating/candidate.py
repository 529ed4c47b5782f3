"""The Scar that is put forward for admission."""

from typing import Any

from msgspec.structs import replace

from grudgelab.errors import InputError
from grudgelab.gating.settings import overridden
from grudgelab.predicates.parser import parse
from grudgelab.scars import Cassette, Scar, Trace
from grudgelab.scars.files import load_recording
from grudgelab.scars.reading import FilePath
from grudgelab.scars.screening import screened_cassette

Recording = Cassette | Trace | Scar | FilePath

_ID_DIGITS = 12


def candidate(recording: Recording, predicate: str | None, **given: Any) -> Scar:
    """Redacted first, since the world that is proved must be the one that is saved."""
    found = recording
    if not isinstance(found, Cassette | Trace | Scar):
        found = load_recording(found)
    if isinstance(found, Trace):
        found = Cassette.from_trace(found)
    if isinstance(found, Cassette):
        if predicate is None:
            raise InputError("A predicate is needed: the rule that the bad agent breaks.")
        world = screened_cassette(found)
        found = Scar(id=world.digest[:_ID_DIGITS], predicate=predicate, cassette=world)
    scar = overridden(found, predicate=predicate, **given)
    parse(scar.predicate)
    return replace(scar, cassette=screened_cassette(scar.cassette), retirement=None)
