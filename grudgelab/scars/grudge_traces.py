"""Reading a trace that Grudge wrote."""

from collections import Counter
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grudgelab.errors import InputError
from grudgelab.scars.reading import FilePath, converted
from grudgelab.scars.trace import Call, Count, Ending, Name, Trace


class _Header(Struct):
    type: Literal["trace"]
    run_id: Name
    agent_version: Name
    task: str
    outcome: Literal["ok", "failed"]


class _Step(Struct):
    kind: Literal["model_call", "tool_call", "tool_result", "state_diff", "final_answer"]
    idx: Count
    ts: datetime
    run_id: str
    meta: dict[str, Any] = {}
    answer: str | None = None


class _ToolCall(Struct):
    tool: Name
    call_id: Name
    args: dict[str, Any]


class _ToolResult(Struct):
    call_id: Name
    content: Any
    error: str | None = None


def grudge_trace(lines: list[tuple[int, dict[str, Any]]], path: FilePath) -> Trace:
    (first, top), *rest = lines
    if top.get("type") != "trace":
        raise InputError(f"{path}:{first}: is not a trace: the first line is no trace header.")
    header = converted(top, _Header, f"{path}:{first}")
    run = _Run()
    for number, line in rest:
        where = f"{path}:{number}"
        step = converted(line, _Step, where)
        if step.run_id != header.run_id:
            raise InputError(f"{where}: the step's run_id is not the header's.")
        run.add(step, line, where)
    ending, problem = run.ending(header)
    answer = run.final and run.final.answer
    skipped = dict(run.skipped)
    return Trace(
        header.task, tuple(run.calls), ending, answer, problem, header.agent_version, skipped
    )


class _Run:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.skipped: Counter[str] = Counter()
        self.final: _Step | None = None
        self._waiting: dict[str, list[int]] = {}
        self._seen: set[int] = set()
        self._failure: str | None = None
        self._truncated = False

    def add(self, step: _Step, line: dict[str, Any], where: str) -> None:
        if step.idx in self._seen:
            raise InputError(f"{where}: an earlier step has the same idx, {step.idx}.")
        self._seen.add(step.idx)
        self._truncated |= bool(step.meta.get("truncated"))
        if step.meta.get("failure"):
            self._failure = str(step.meta["failure"])
        if step.kind == "tool_call":
            call = converted(line, _ToolCall, where)
            self._waiting.setdefault(call.call_id, []).append(len(self.calls))
            self.calls.append(Call(call.tool, call.args, answered=False, idx=step.idx))
            self.final = None  # An answer that calls follow did not end the run.
        elif step.kind == "tool_result":
            self._answer(converted(line, _ToolResult, where))
        elif step.kind == "final_answer":
            self.final = step
        else:
            self.skipped[step.kind] += 1

    def _answer(self, result: _ToolResult) -> None:
        if not self._waiting.get(result.call_id):
            self.skipped["tool_result"] += 1
            return
        index = self._waiting[result.call_id].pop()
        self.calls[index] = replace(
            self.calls[index],
            response=result.content,
            error=result.error,
            answered=True,
            overlap=len(self.calls) - 1 - index,
        )

    def ending(self, header: _Header) -> tuple[Ending, str | None]:
        if self._truncated:
            return Ending.STEP_LIMIT, "Grudge cut the trace at its step limit."
        if self._failure or header.outcome == "failed":
            return Ending.CRASHED, self._failure or "Grudge recorded the run as failed."
        if self.final is None:
            return Ending.UNCONFIRMED, "The trace has no final answer, so it may be cut short."
        return Ending.FINISHED, None
