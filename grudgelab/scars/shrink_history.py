"""How entries are written as the items of a search, which is the form that a Scar stores."""

import json
from collections.abc import Iterable

import msgspec

from grudgelab.errors import InputError
from grudgelab.scars.cassette import Entry


def as_item(entry: Entry) -> str:
    """The response is always written, so a cut takes as much off the item as off `Entry.size`."""
    fields = {**msgspec.to_builtins(entry), "response": entry.response}
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=False)


def as_entries(items: Iterable[str]) -> list[Entry]:
    try:
        return [msgspec.json.decode(item, type=Entry) for item in items]
    except msgspec.MsgspecError as error:
        raise InputError(f"The shrink history holds an item that is no entry: {error}.") from None
