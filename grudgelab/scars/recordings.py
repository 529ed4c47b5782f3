"""Taking a trace, a cassette or a Scar, or the path of one, wherever a world is needed."""

import codecs
import os
from pathlib import Path

import msgspec

from grudgelab.errors import InputError
from grudgelab.scars.cassette import Cassette
from grudgelab.scars.files import load_cassette, load_scar, load_trace
from grudgelab.scars.reading import FilePath, read_object
from grudgelab.scars.scar import Scar
from grudgelab.scars.screening import screened_cassette
from grudgelab.scars.trace import Trace

Recorded = Trace | Cassette | Scar
Recording = Recorded | FilePath

_LONGEST_HEADER = 1 << 22


class _Header(msgspec.Struct):
    type: str = ""
    format: str = ""


def load_recording(recording: Recording) -> Recorded:
    if isinstance(recording, Recorded):
        return recording
    if not isinstance(recording, str | os.PathLike):
        raise InputError(
            f"A {type(recording).__name__} is no recording. Pass a trace, a cassette, a Scar "
            "(such as a shrink's to_scar()) or the path of one."
        )
    path = Path(recording).expanduser()
    if path.suffix == ".jsonl" or is_trace_file(path):
        return load_trace(recording)
    load = load_scar if "cassette" in read_object(recording) else load_cassette
    return load(recording)


def world_of(recorded: Recorded) -> Cassette:
    """Redacted, since the world that is shrunk or proved must be the one that is saved."""
    if isinstance(recorded, Trace):
        recorded = Cassette.from_trace(recorded)
    return screened_cassette(recorded.cassette if isinstance(recorded, Scar) else recorded)


def is_trace_file(path: Path) -> bool:
    """Whether it starts as a trace does, ours or Grudge's."""
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file:
            start = file.read(_LONGEST_HEADER).removeprefix(codecs.BOM_UTF8).lstrip()
        header = msgspec.json.decode(start.partition(b"\n")[0], type=_Header)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return False
    return header.type == "trace" or header.format == "grudgelab.trace"
