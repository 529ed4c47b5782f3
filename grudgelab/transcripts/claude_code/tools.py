"""What Claude Code's tools do, in the terms that rules use."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from grudgelab.events import calls
from grudgelab.events.model import AddedLines, FileChange, Guidance, Place, ToolCall
from grudgelab.transcripts.claude_code.records import Block
from grudgelab.transcripts.jsonl import optional

_ALSO_ACTING = frozenset(
    {"PowerShell", "Write", "MultiEdit", "NotebookEdit", "NotebookRead", "Grep"}
)
DELEGATES = frozenset({"Task", "Agent"})
RESEARCHERS = frozenset({"Explore", "Plan"})
"""Subagents that only read, and are given no instruction files."""
CONSULTS = frozenset({"ExitPlanMode", "AskUserQuestion"})
WITH_DETAILS = DELEGATES | CONSULTS | {"Write"}


def tool_call(kind: type[ToolCall], block: Block, at: Place, model: str | None) -> ToolCall:
    tool, args = block.name, block.input if type(block.input) is dict else {}
    call_id = block.id or f"{at.file}:{at.line}"
    # These names are the canonical ones, so the commonest calls are spared the table's cost.
    if tool == "Bash":
        return kind(call_id, at, tool, args, model, _text(args, "command"))
    if tool == "Read":
        return kind(call_id, at, tool, args, model, None, _text(args, "file_path") or None)
    if tool == "Edit" and (path := _text(args, "file_path")):
        change = FileChange(path, _text(args, "old_string"), _text(args, "new_string"))
        return kind(call_id, at, tool, args, model, None, None, (change,))
    if tool not in _ALSO_ACTING or (tool == "Grep" and args.get("output_mode") != "content"):
        return kind(call_id, at, tool, args, model)
    return calls.tool_call(call_id, at, tool, args, model, kind)


def _text(args: dict[str, Any], key: str) -> str:
    value = args.get(key)
    return value if type(value) is str else ""


class _Hunk(Struct):
    lines: list[str]


class _Details(Struct, rename="camel"):
    type: str | None = None
    structured_patch: list[_Hunk] | None = None
    agent_id: str | None = None
    plan: str | None = None
    answers: dict[str, str] = {}


class _Option(Struct):
    label: str = ""
    description: str = ""


class _Question(Struct):
    options: list[_Option] = []


def _details(raw: Raw) -> _Details:
    return optional(raw, _Details) or _Details()


def lines_added_by_overwrite(raw: Raw) -> frozenset[str] | None:
    details = _details(raw)
    if details.type != "update" or details.structured_patch is None:
        return None
    lines = [line for hunk in details.structured_patch for line in hunk.lines]
    added = AddedLines(line[1:].strip() for line in lines if line.startswith("+"))
    added.removed = "\n".join([line[1:] for line in lines if line.startswith("-")])
    return added


def delegated_to(raw: Raw) -> str | None:
    return _details(raw).agent_id


def approvals(call: ToolCall, raw: Raw, at: Place) -> Iterator[Guidance]:
    """The plan that the person approved, or the answers that they picked."""
    details = _details(raw)
    if plan := details.plan or _text(call.args, "plan"):
        yield Guidance(f"{call.id}:plan", at, plan, approved=True)
    for number, (question, answer) in enumerate(details.answers.items()):
        text = f"{answer}\n{_meaning(call, answer)}".strip()
        yield Guidance(f"{call.id}:{number}", at, text, approved=True, question=question)


def _meaning(call: ToolCall, label: str) -> str:
    """How the option that was picked was described to the person."""
    questions = optional(msgspec.json.encode(call.args.get("questions")), list[_Question]) or ()
    return " ".join(o.description for q in questions for o in q.options if o.label == label)
