"""Streaming a file of JSON lines, and saving what can be saved of a bad one."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

BATCH_BYTES = 1 << 20
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"[\s\ufeff]*")


def batches(path: str, size: int = BATCH_BYTES) -> Iterator[list[bytes]]:
    """The file's lines, split at LF only, about `size` bytes at a time.

    The file is closed between batches, since a session can merge hundreds of subagent files.
    """
    position = 0
    while True:
        with open(path, "rb") as file:
            file.seek(position)
            data = file.read(size)
            finished = len(data) < size
            lines = io.BytesIO(data if finished else data + file.readline()).readlines()
            position = file.tell()
        yield lines
        if finished:
            return


def salvage(line: bytes) -> tuple[list[Any], bool]:
    """The whole values at the start of a line that a strict decoder refused, and if it is damaged.

    A byte-order mark or a lone surrogate is no damage; the surrogate is replaced.
    """
    text = line.decode("utf-8", "replace")
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = decoder.raw_decode(text, position)
            clean = _LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))
            values.append(json.loads(clean))
    except (ValueError, RecursionError):
        return values, True
    return values, len(values) > 1
