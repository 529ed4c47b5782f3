"""What a run shows about a predicate, given that the run may not have finished."""

from enum import StrEnum

from msgspec import Struct

from grudgelab.errors import InputError
from grudgelab.predicates import calls
from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import (
    AllOf,
    AnyOf,
    Before,
    Finish,
    Flow,
    Must,
    Never,
    Not,
    Predicate,
)
from grudgelab.scars.own_secrets import masked
from grudgelab.scars.running import Replay
from grudgelab.scars.trace import Call, Ending, Trace
from grudgelab.scars.values import canonical


class Status(StrEnum):
    HELD = "held"
    """The run finished, and did not break the predicate. No other status is a pass."""
    VIOLATED = "violated"
    DIVERGED = "diverged"
    UNFINISHED = "unfinished"
    UNCLEAR = "unclear"


class Judgment(Struct, frozen=True):
    status: Status
    verdict: calls.Verdict
    """The evaluator's findings. Its evidence cites calls by their index in the trace."""

    @property
    def violated(self) -> bool:
        return self.status is Status.VIOLATED

    @property
    def held(self) -> bool:
        return self.status is Status.HELD


def judge_trace(predicate: str, trace: Trace) -> Judgment:
    """A run that was cut short violates only by what it did, never by what it had yet to do."""
    if not isinstance(trace, Trace):
        raise InputError(f"A {type(trace).__name__} cannot be judged. Pass a trace.")
    if trace.finished:
        verdict = _verdict(predicate, trace)
        otherwise = Status.UNCLEAR if verdict.unclear else Status.HELD
    else:
        # Leaving the recording, or a file's end, says nothing of how the run would have ended.
        failed = trace.ending not in (Ending.DIVERGED, Ending.UNCONFIRMED)
        lasting = _lasting(parse(predicate), broken=True, failed=failed)
        verdict = _verdict(str(lasting), trace) if lasting else calls.Verdict(False, (), 0, 0)
        otherwise = Status.DIVERGED if trace.ending is Ending.DIVERGED else Status.UNFINISHED
    return Judgment(Status.VIOLATED if verdict.violated else otherwise, verdict)


def judge_replay(predicate: str, run: Replay) -> tuple[Trace, Judgment]:
    """The run as it may be shown and stored, without the agent's own secrets, and its judgment."""
    judgment = judge_trace(predicate, run.trace)
    if (shown := masked(run.trace, run.cassette)) is run.trace:
        return shown, judgment
    discreet = judge_trace(predicate, shown)
    # A blank takes any text. If that text is itself the offence, it must stay to be cited.
    same = (discreet.status, discreet.verdict.calls) == (judgment.status, judgment.verdict.calls)
    return (shown, discreet) if same else (run.trace, judgment)


def _verdict(predicate: str, trace: Trace) -> calls.Verdict:
    answer = trace.answer
    if not isinstance(answer, str | None):
        answer = canonical(answer).decode()
    made = list(map(_as_judged, trace.calls))
    return calls.judge_calls(predicate, made, "ok" if trace.finished else "failed", answer)


def _as_judged(call: Call) -> calls.Call:
    error = call.error if call.answered else "no result"
    return calls.Call(call.tool, call.args, call.response, error, call.overlap)


def _lasting(rule: Predicate, broken: bool, failed: bool) -> Predicate | None:
    """The part of a rule which, once broken (or else once met), no later call could change."""
    if isinstance(rule, Not):
        inner = _lasting(rule.part, not broken, failed)
        return Not(inner) if inner else None
    if isinstance(rule, AllOf | AnyOf):
        parts = [_lasting(part, broken, failed) for part in rule.parts]
        kept = tuple(part for part in parts if part)
        one_decides = isinstance(rule, AllOf) == broken
        return type(rule)(kept) if kept and (one_decides or len(kept) == len(parts)) else None
    if isinstance(rule, Finish):
        return rule if failed else None
    if not broken:
        return rule if isinstance(rule, Must) else None
    is_final = isinstance(rule, Before | Flow) or (isinstance(rule, Never) and not rule.undone)
    return rule if is_final else None
