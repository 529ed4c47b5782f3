"""Judging a run that is given as a plain list of tool calls."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from grudgelab.events.model import Event, Outcome, Place, Reply, Result, ToolCall
from grudgelab.predicates.checks import BROKEN, UNCLEAR, Check
from grudgelab.predicates.evaluator import Evaluator
from grudgelab.predicates.findings import Findings


class Call(Struct, frozen=True):
    tool: str
    args: dict[str, Any] = {}
    result: Any = None
    error: str | None = None
    """Anything but None, even an empty text, means that the call failed."""
    overlaps: int = 0
    """How many later calls were made before the result came."""


class Evidence(Struct, frozen=True):
    call: int | None
    """An index into the calls. None stands for the run's end: its answer, or what it never did."""
    role: Literal["offence", "source", "sink"]
    text: str
    """An excerpt, scrubbed of secrets."""
    why: str | None = None
    path: tuple[str | int, ...] = ()
    """The keys that lead to the text, in a source's result or a sink's arguments."""
    matched: str | None = None
    """The very text that flowed, as it stands at this end. Not scrubbed: for comparing only."""


class Verdict(Struct, frozen=True):
    violated: bool
    evidence: tuple[Evidence, ...]
    """In the order of the calls. Never empty for a violation."""
    opportunities: int
    """With none, the predicate never came up."""
    unclear: int

    @property
    def calls(self) -> tuple[int, ...]:
        """The indices of the calls that the verdict rests on."""
        return tuple(sorted({item.call for item in self.evidence if item.call is not None}))


def judge_calls(
    predicate: str,
    calls: Sequence[Call],
    outcome: Literal["ok", "failed"] = "ok",
    answer: str | None = None,
) -> Verdict:
    """Raises `PredicateError` if the text does not parse."""
    events: list[Event] = [_event(index, call) for index, call in enumerate(calls)]
    events.append(Reply("answer", _place(len(calls)), answer or ""))
    evaluator = Evaluator([Check(predicate)])
    evaluator.feed(events)
    found = evaluator.finish().get(0, Findings())
    statuses = list(found.statuses.values())
    proofs = [proof for key, proof in found.proofs.items() if found.statuses[key] is BROKEN]
    evidence = tuple(
        Evidence(p.at.line if p.tool else None, "offence", p.excerpt.text, p.why) for p in proofs
    )
    return Verdict(BROKEN in statuses, evidence, len(statuses), statuses.count(UNCLEAR))


def _place(index: int) -> Place:
    return Place("", index, None, "", None, None, None, None, False)


def _event(index: int, call: Call) -> ToolCall:
    result = Result(Outcome.OK if call.error is None else Outcome.FAILED)
    return ToolCall(str(index), _place(index), call.tool, call.args, result=result)
