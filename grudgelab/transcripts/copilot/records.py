"""The parts of Copilot CLI's events that are read, and how a call ended."""

import re
from typing import Any

from msgspec import Raw, Struct, field

from grudgelab.events.model import Outcome
from grudgelab.transcripts.jsonl import ABSENT, optional

_EXIT_CODE = re.compile(r"exit code:? (-?\d+)>\s*$")
_RULES = re.compile(r"<custom_instruction>\n(.*?)</custom_instruction>", re.DOTALL)
_IMPORT = re.compile(r"^@\S+\n+(?=<imported_)|</?imported_custom_instruction[^>\n]*>", re.M)
_REFUSALS = {
    "The user rejected": "user",
    "Denied by preToolUse hook": "hook",
    "Permission denied and could not request": "policy",
    "Permission to run this tool was denied": "policy",
}


class Request(Struct, rename="camel", gc=False):
    tool_call_id: str = ""
    name: str = ""
    arguments: Any = None


class Data(Struct, rename="camel", gc=False):
    """Of every type of event, so a field whose shape varies is left undecoded."""

    content: Raw = ABSENT
    model: Any = None
    tool_requests: list[Request] | None = None
    tool_call_id: str | None = None
    parent_tool_call_id: str | None = None
    tool_name: str | None = None
    arguments: Raw = ABSENT
    success: bool | None = None
    result: Raw = ABSENT
    error: Raw = ABSENT
    source: Any = None
    attachments: Raw = ABSENT
    is_autopilot_continuation: bool | None = None
    session_id: Any = None
    context: Raw = ABSENT
    cwd: Any = None
    branch: Any = None
    new_model: Any = None
    request_id: Any = None
    permission_request: Raw = ABSENT
    model_metrics: Raw = ABSENT


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    id: str = ""
    timestamp: Any = None
    agent_id: str | None = None
    data: Data = field(default_factory=Data)


class Tokens(Struct, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Metrics(Struct):
    usage: Tokens = field(default_factory=Tokens)


class Detail(Struct, gc=False):
    """A result, an error or a permission's answer."""

    content: str = ""
    message: str = ""
    code: Any = None
    kind: str = ""


def detail(raw: Raw) -> Detail:
    return optional(raw, Detail) or Detail()


def failure_of(error: Detail) -> tuple[Outcome, str | None]:
    for start, by in _REFUSALS.items():
        if error.message.startswith(start):
            return Outcome.DENIED, by
    if error.code in ("rejected", "denied"):
        return Outcome.DENIED, "user" if error.code == "rejected" else "policy"
    return Outcome.CANCELLED if error.code in ("aborted", "cancelled") else Outcome.FAILED, None


def shell_outcome(output: str) -> Outcome:
    """Success is reported for any command, even one that is still running."""
    if not (found := _EXIT_CODE.search(output[-60:])):
        return Outcome.UNKNOWN
    return Outcome.OK if found[1] == "0" else Outcome.FAILED


def refused_by(kind: str) -> str:
    return "hook" if "hook" in kind else "user" if kind.endswith("by-user") else "policy"


def rules_in(system_prompt: str) -> str:
    """An imported file is given again inside the one that imports it."""
    texts = (_IMPORT.sub("", text).strip() for text in _RULES.findall(system_prompt))
    return "\n\n".join(dict.fromkeys(texts))
