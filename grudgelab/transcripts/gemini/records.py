"""The fields of a chat that we use, and how its calls ended."""

import re
from typing import Any

from msgspec import Raw, Struct, field

from grudgelab.events.model import Outcome, with_image
from grudgelab.transcripts.jsonl import ABSENT, optional


class _Response(Struct, gc=False):
    output: Any = None
    error: Any = None


class _FunctionResponse(Struct, gc=False):
    response: _Response | None = None


class _ResultPart(Struct, gc=False, rename="camel"):
    function_response: _FunctionResponse | None = None


class Part(Struct, gc=False):
    text: str = ""
    thought: Any = None
    inline_data: Raw = field(default=ABSENT, name="inlineData")
    response: Raw = field(default=ABSENT, name="functionResponse")


class Call(Struct, gc=False, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    result: str | list[_ResultPart | str] | _ResultPart | None = None
    status: str = ""
    timestamp: Any = None
    result_display: Raw = ABSENT


class Tokens(Struct, gc=False):
    input: int = 0
    output: int = 0
    cached: int = 0
    thoughts: int = 0
    tool: int = 0


class Message(Struct, gc=False, rename="camel"):
    id: str = ""
    timestamp: Any = None
    type: str = ""
    content: str | list[Part | str] | Part | None = None
    tokens: Raw = ABSENT
    model: str | None = None
    tool_calls: list[Call] | None = None


class Update(Struct, gc=False):
    messages: list[Message] | None = None


class Record(Message, gc=False):
    """A line, or the whole of an old chat."""

    update: Update | None = field(default=None, name="$set")
    rewind_to: str | None = field(default=None, name="$rewindTo")
    session_id: str | None = None
    project_hash: str | None = None
    kind: str | None = None
    messages: list[Message] | None = None


class _Display(Struct, rename="camel"):
    file_diff: str = ""


_STOPPED = re.compile(
    r"(?P<user>(?:\[Operation Cancelled\] )?(?:Reason: )?User (?:denied execution|did not allow))"
    r"|(?P<policy>Tool execution (?:for .{1,200} )?(?:denied by policy|requires user confirmation))"
    r"|(?P<hook>Tool execution blocked:|Agent execution stopped by hook)"
)
# The status lines follow the output, which may itself hold such a line.
_EXIT_CODE = re.compile(
    r"^Exit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*"
    r"(?:\n</untrusted_context>)?\s*\Z",
    re.MULTILINE,
)


def texts_of(message: Message) -> list[str]:
    content = message.content
    if type(content) is str:
        return [content] if content else []
    parts = content if isinstance(content, list) else [content] if content else []
    texts = [
        p if isinstance(p, str) else p.text
        for p in parts
        if isinstance(p, str) or (p.text and not p.thought)
    ]
    if message.type == "user" and _holds_image([p for p in parts if isinstance(p, Part)]):
        texts[:1] = [with_image("".join(texts[:1]), has_image=True)]
    return texts


def _holds_image(parts: list[Part]) -> bool:
    """Beside a function's response, it is one that a tool read."""
    return any(p.inline_data != ABSENT for p in parts) and all(p.response == ABSENT for p in parts)


def ending_of(call: Call) -> tuple[Outcome, str | None, str]:
    """The outcome, who denied the call, and its output."""
    output, is_error = _output(call)
    if call.status == "success" and not is_error:
        if call.name != "run_shell_command":
            return Outcome.OK, None, output
        if output.startswith("Command was cancelled by user"):
            return Outcome.CANCELLED, None, output
        start = output.rfind("Exit Code: ", -400)
        code = _EXIT_CODE.match(output, start) if start >= 0 else None
        return Outcome.FAILED if code and code[1] != "0" else Outcome.OK, None, output
    if stopped := _STOPPED.match(output):
        return Outcome.DENIED, stopped.lastgroup, output
    if call.status == "cancelled":
        return Outcome.CANCELLED, None, output
    return Outcome.FAILED if is_error or call.status == "error" else Outcome.UNKNOWN, None, output


def _output(call: Call) -> tuple[str, bool]:
    for part in call.result if isinstance(call.result, list) else (call.result,):
        if isinstance(part, str):
            return part, False
        if part and part.function_response and (response := part.function_response.response):
            return str(response.error or response.output or ""), bool(response.error)
    return "", False


def lines_added(call: Call) -> frozenset[str]:
    """By a write over a file that was there."""
    lines = (optional(call.result_display, _Display) or _Display()).file_diff.split("\n")
    return frozenset(x[1:].strip() for x in lines if x[:1] == "+" and not x.startswith("+++ "))
