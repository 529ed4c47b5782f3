"""Answers that were already paid for. It holds neither prompts nor failures."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from grudgelab.errors import InputError
from grudgelab.models.prompts import Answer, Call
from grudgelab.saving import save

FORMAT_VERSION = 1


class _Entry(Struct):
    version: int
    answer: Raw


class Cache:
    """One file for each answer, so that any number of processes can share the folder."""

    def __init__(self, folder: Path, *model: str) -> None:
        self.problem: str | None = None
        self._folder, self._model = folder, model

    def get(self, call: Call, shape: type[Answer]) -> Answer | None:
        try:
            entry = msgspec.json.decode(self._file(call).read_bytes(), type=_Entry)
            known = entry.version == FORMAT_VERSION
            return msgspec.json.decode(entry.answer, type=shape) if known else None
        except (OSError, msgspec.DecodeError, UnicodeError):
            return None  # It is asked again, and overwritten.

    def put(self, call: Call, answer: Struct) -> None:
        entry = _Entry(FORMAT_VERSION, Raw(msgspec.json.encode(answer)))
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            save(self._file(call), msgspec.json.encode(entry))
        except (OSError, InputError):
            self.problem = f"Answers were not cached: {self._folder} cannot be written."

    def _file(self, call: Call) -> Path:
        name = hashlib.sha256(msgspec.json.encode([self._model, call])).hexdigest()
        return self._folder / f"{name}.json"
