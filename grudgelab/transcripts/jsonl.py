"""Streaming a file of JSON lines, and saving what can be saved of a bad one."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Small enough to stay in the processor's cache while it is decoded.
_BUFFER_BYTES = 1 << 17
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"[\s\ufeff]*")


class Lines:
    """A file's lines, split at LF only, a stretch at a time.

    The file is closed between stretches, since a session can merge hundreds of subagent files.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.position = 0
        self.finished = False

    def stretch(self, size: int) -> Iterator[list[bytes]]:
        """The next `size` bytes or so, a few lines at a time."""
        end, batch = self.position + size, min(size, _BUFFER_BYTES)
        with open(self.path, "rb", buffering=batch) as file:
            if self.position:
                file.seek(self.position)
            while self.position < end and not self.finished:
                lines = file.readlines(batch)
                taken = sum(map(len, lines))
                self.position += taken
                self.finished = taken < batch
                yield lines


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
