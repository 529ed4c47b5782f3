"""Turning one ATIF trajectory into events."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from grudgelab.events.calls import tool_call
from grudgelab.events.model import (
    UNCONFIRMED,
    Compaction,
    Event,
    Gap,
    Outcome,
    Place,
    Prompt,
    Reply,
    Usage,
    with_image,
)
from grudgelab.events.paths import resolve
from grudgelab.transcripts import files
from grudgelab.transcripts.atif.format import first_file
from grudgelab.transcripts.documents import Document
from grudgelab.transcripts.ids import distinct_id, tag_of
from grudgelab.transcripts.outputs import ending_of, may_hide_command, text_of
from grudgelab.transcripts.reading import NotUnderstoodError, Reading, utc

_CALL_IN_TEXT = re.compile(r'<function=|"keystrokes"|<keystrokes')
_RANDOM_NAME = re.compile(r"[0-9a-f]{8}")


class _Call(Struct):
    tool_call_id: str = ""
    function_name: str = ""
    arguments: Any = None


class _Result(Struct):
    source_call_id: str | None = None
    content: Any = None
    subagent_trajectory_ref: Any = None
    extra: dict[str, Any] | None = None


class _Observation(Struct):
    results: list[_Result] = []


class _Metrics(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None


class _Step(Struct):
    source: str = ""
    timestamp: Any = None
    model_name: str | None = None
    message: Any = None
    tool_calls: list[_Call] | None = None
    observation: _Observation | None = None
    metrics: _Metrics | None = None
    is_copied_context: bool | None = None
    extra: dict[str, Any] | None = None


class _Agent(Struct):
    model_name: str | None = None
    extra: dict[str, Any] | None = None


class _Trajectory(Struct):
    steps: list[_Step]
    session_id: str | None = None
    agent: _Agent = field(default_factory=_Agent)
    subagent_trajectories: list["_Trajectory"] | None = None


def events_in(reading: Reading, path: str) -> Iterator[Event]:
    data = files.read_all(path)
    trajectory, document = reading.document(path, _Trajectory, data), Document(data)
    name = trajectory.session_id or "trajectory"
    if not _RANDOM_NAME.search(name):  # Harnesses give many runs one name.
        name += tag_of(first_file(path))
    if trajectory.steps and not any(step.source for step in trajectory.steps):
        raise NotUnderstoodError("none of its steps has a source")
    at = Place(path, 1, None, name, None, None, None, None, False, reading.agent)
    scope = name if first_file(path) == path else f"{name}:{path.rpartition('.cont-')[2]}"
    yield from _steps(reading, trajectory, at, scope, document)


def _steps(
    reading: Reading, trajectory: _Trajectory, start: Place, scope: str, document: Document
) -> Iterator[Event]:
    project = _folder(trajectory.agent.extra) or start.project
    was_copied = False
    for number, step in enumerate(trajectory.steps, 1):
        name, extra = f"{scope}:{number}", step.extra or {}
        line, cwd = document.line_of(name, b'"step_id"'), _folder(extra)
        project = project or cwd
        at = replace(start, line=line, timestamp=utc(step.timestamp), project=project)
        at = replace(at, cwd=cwd or project)
        if extra.get("is_sidechain"):
            at = replace(at, subagent="sidechain")
        if at.subagent and number == 1:
            yield Gap(f"{name}?", at)
        if step.is_copied_context:
            if not was_copied:
                yield Compaction(name, at)
        elif step.source == "agent":
            yield from _agent_step(reading, step, at, name, trajectory.agent.model_name)
        elif step.source == "user" and not at.subagent:
            parts = step.message if isinstance(step.message, list) else ()
            has_image = any(isinstance(p, dict) and p.get("type") == "image" for p in parts)
            yield Prompt(name, at, with_image(text_of(step.message), has_image))
        else:
            reading.tally.unknown_records += step.source not in ("system", "user")
        was_copied = bool(step.is_copied_context)
    for number, own in enumerate(trajectory.subagent_trajectories or (), 1):
        at = replace(start, subagent=own.session_id or str(number), project=project)
        yield from _steps(reading, own, at, f"{scope}/{number}", document)


def _agent_step(
    reading: Reading, step: _Step, at: Place, name: str, model: str | None
) -> Iterator[Event]:
    model, text, calls = step.model_name or model, text_of(step.message), step.tool_calls or []
    results = step.observation.results if step.observation else []
    if not calls and (results or _CALL_IN_TEXT.search(text)):
        reading.tally.unreadable_calls += 1
        yield Gap(f"{name}?", at)
    elif text.strip():
        yield Reply(name, at, text, model, bool(calls))
    by_call = {result.source_call_id: result for result in results}
    for number, made in enumerate(calls):
        call_id = distinct_id(made.tool_call_id or str(number), name)
        call = tool_call(call_id, at, made.function_name, made.arguments, model)
        result = by_call.get(made.tool_call_id) or by_call.get(None)
        if result is None:
            call.result = UNCONFIRMED
        else:
            output = text_of(result.content)
            is_own = result.source_call_id or len(calls) == 1
            ending = ending_of(call, output, _is_error(result.extra, step.extra))
            outcome, by = ending if is_own else (Outcome.UNKNOWN, None)
            call.result = reading.result(outcome, output, at.line, by)
        yield call
        if may_hide_command(call):
            reading.tally.unreadable_calls += 1
            yield Gap(f"{call_id}?", at)
    if any(result.subagent_trajectory_ref for result in results):
        yield Gap(f"{name}:subagent?", at)
    if used := step.metrics:
        cached = used.cached_tokens or 0
        fresh = max((used.prompt_tokens or 0) - cached, 0), used.completion_tokens or 0
        yield Usage(f"{name}:usage", at, *fresh, 0, cached)


def _is_error(*extras: dict[str, Any] | None) -> bool | None:
    flags = (
        extra.get(k) for extra in extras if extra for k in ("is_error", "tool_result_is_error")
    )
    return next((flag for flag in flags if isinstance(flag, bool)), None)


def _folder(extra: dict[str, Any] | None) -> str | None:
    """The format has no field for it, but converters from coding agents add one."""
    given = extra and (extra.get("cwd") or extra.get("cwds"))
    given = given[0] if isinstance(given, list) and given else given
    return resolve(given) if isinstance(given, str) and given else None
