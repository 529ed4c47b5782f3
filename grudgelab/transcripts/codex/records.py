"""The fields of a record that we use. Those whose shape varies are decoded on demand."""

import re
from typing import Any

from msgspec import Raw, Struct

from grudgelab.transcripts.jsonl import ABSENT, optional

QUIET = frozenset(
    {
        *("reasoning", "web_search_call", "image_generation_call", "agent_message", "compaction"),
        *("context_compaction", "compaction_summary", "ghost_snapshot", "token_usage_record"),
        *("state", "inter_agent_communication", "inter_agent_communication_metadata"),
    }
)
"""Known, and of no use to a rule."""


_SHORT, _ENDS = 600, 500
_PRINTED_OBJECT = re.compile(rb'"text": ?"\{')
_QUOTE, _BRACE = b'"{'


class Item(Struct, gc=False):
    type: str = ""
    id: Any = None
    role: str | None = None
    content: Raw = ABSENT
    phase: Any = None
    name: Any = None
    namespace: Any = None
    arguments: Any = None
    input: Any = None
    call_id: str | None = None
    output: Raw = ABSENT
    turn_id: str | None = None
    cwd: Any = None
    model: Any = None
    info: Raw = ABSENT
    item: Raw = ABSENT
    action: Raw = ABSENT
    state: Raw = ABSENT
    source: Raw = ABSENT
    git: Raw = ABSENT
    instructions: Raw = ABSENT
    forked_from_id: str | None = None
    history_mode: Any = None


class Record(Struct, gc=False):
    timestamp: Any = None
    type: str = ""
    payload: Item | None = None


class OldRecord(Item, gc=False):
    """In the old shape a line is a bare item. Resuming appends wrapped ones to it."""

    timestamp: Any = None
    payload: Item | None = None
    record_type: str | None = None


class Git(Struct):
    branch: str | None = None


class Source(Struct):
    subagent: Any = None


class Tokens(Struct, frozen=True):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0


class TokenCount(Struct):
    total_token_usage: Tokens
    last_token_usage: Tokens


class Execution(Struct):
    """What really ran. Only a paginated history keeps these."""

    type: str
    id: str
    command: list[object]
    cwd: str | None = None
    source: str = ""
    status: str = ""
    exit_code: int | None = None
    aggregated_output: str | None = None


class AgentsText(Struct):
    text: str | None = None


class WorldState(Struct):
    agents_md: AgentsText | None = None


class _Part(Struct, gc=False):
    type: Any = None
    text: str = ""


class _Wrapped(Struct):
    content: str = ""


_TEXTS = str | list[_Part] | _Wrapped


def texts_of(raw: Raw) -> list[str]:
    """Of a string, or of a list of parts."""
    found: object = optional(raw, _TEXTS)  # type: ignore[arg-type]
    if type(found) is list:
        return [part.text for part in found if part.text]
    return [found.content] if isinstance(found, _Wrapped) else [str(found or "")]


def holds_image(raw: Raw) -> bool:
    return any(part.type == "input_image" for part in optional(raw, list[_Part]) or ())


def telling_parts(output: Raw) -> list[str] | None:
    """As much of a long output as says how the call ended. Most outputs are never shown."""
    if len(output) < _SHORT:
        return None
    data = memoryview(output)
    if data[1] == _BRACE and data[0] == _QUOTE:
        return ["{" + str(data[-_ENDS:-1], "ascii", "ignore").replace("\\", "")]
    header, found, _ = str(data[1:_ENDS], "ascii", "ignore").partition("\\nOutput:")
    if found and data[0] == _QUOTE:
        return [header.replace("\\n", "\n") + "\nOutput:"]
    if found and '"Script completed' in header and not _PRINTED_OBJECT.search(data):
        return ["Script completed"]
    return None
