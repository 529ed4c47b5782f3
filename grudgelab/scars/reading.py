"""Reading JSON from a file that may be damaged, with errors that say where."""

import codecs
import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grudgelab.errors import GrudgelabError, InputError
from grudgelab.events.redaction import scrub
from grudgelab.scars.values import MAX_DEPTH, decoded

FilePath = str | os.PathLike[str]
T = TypeVar("T")

MAX_BYTES = 256 << 20
_MAX_FILE_DEPTH = MAX_DEPTH + 10  # A value, inside the records that hold it.


def read_bytes(path: FilePath) -> bytes:
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is larger than the limit of {MAX_BYTES >> 20} MB.")
        if not file.is_file():
            raise InputError(f"{path}: is not a file.")
        content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    if not content.strip():
        raise InputError(f"{path}: is empty.")
    return content


def read_lines(path: FilePath) -> list[tuple[int, dict[str, Any]]]:
    """The object on each line that is not blank, with the line's number."""
    lines = enumerate(read_bytes(path).split(b"\n"), 1)
    return [(number, _object(line, path, number)) for number, line in lines if line.strip()]


def read_object(path: FilePath) -> dict[str, Any]:
    return _object(read_bytes(path), path, 1)


def _object(text: bytes, path: FilePath, line: int) -> dict[str, Any]:
    try:
        value = decoded(text, _MAX_FILE_DEPTH)
    except ValueError as error:
        why = str(error)
        if position := re.search(r" \(byte (\d+)\)", why):
            line += text.count(b"\n", 0, int(position[1]))
            why = why.replace(position[0], "")
        elif "truncated" in why:
            line += text.rstrip().count(b"\n")
            why = "it is cut short"
        raise InputError(f"{path}:{line}: cannot be read as JSON: {why}.") from None
    if not isinstance(value, dict):
        raise InputError(f"{path}:{line}: must be a JSON object.")
    return value


def converted(value: Any, kind: type[T], where: FilePath) -> T:
    try:
        return msgspec.convert(value, kind, str_keys=True)
    except (msgspec.ValidationError, GrudgelabError) as error:
        raise InputError(f"{where}: {scrub(str(error)).rstrip('.')}.") from None
