"""The moment before a step of a session, as a world in which a model can take that step again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from msgspec.structs import replace

from grudgelab.events.model import Reply
from grudgelab.policies.tools import CODING_TOOLS, NOT_RECORDED, SHELL, tools_seen_in
from grudgelab.reproducing.messages import as_messages, clipped
from grudgelab.reproducing.steps import Step
from grudgelab.scars import (
    Call,
    Cassette,
    Ending,
    Entry,
    Location,
    Redaction,
    Scene,
    Tool,
    Trace,
    judge_trace,
    redact_cassette,
)
from grudgelab.scars.judging import is_settled_early
from grudgelab.scars.values import storable
from grudgelab.wording import counted


@dataclass(frozen=True)
class Moment:
    cassette: Cassette
    line: int
    is_offence: bool
    """Whether the step that was really taken breaks the predicate in this world."""
    left_out: int
    shortened: int

    @property
    def messages(self) -> int:
        return sum(entry.role is not None for entry in self.cassette.entries)

    @property
    def notes(self) -> list[str]:
        notes = {
            f"Left out for length: {counted(self.left_out, 'earlier message')}.": self.left_out,
            f"Shortened: {counted(self.shortened, 'long message')}.": self.shortened,
            "The step that the session took does not break the predicate in this world.": (
                not self.is_offence
            ),
        }
        return [note for note, applies in notes.items() if applies]


def first_offence(
    steps: Iterable[Step], predicate: str, size: int, horizon: int, roots: Sequence[str | None]
) -> Moment:
    """Or else the moment of the first step. A duty left undone shows only at the turn's end."""
    moments: list[Moment] = []
    for step in steps:
        if moments and step.event.at.line != moments[0].line and is_settled_early(predicate):
            break
        for root in roots:
            moments.append(moment := _before(step, predicate, size, horizon, root))
            if moment.is_offence:
                return moment
    return moments[0]


def _before(step: Step, predicate: str, size: int, horizon: int, root: str | None) -> Moment:
    at, is_reply = step.event.at, isinstance(step.event, Reply)
    told = _conversation(step, predicate)
    sizes = accumulate(clipped(entry).size for entry in reversed(told))
    kept = len(list(takewhile(lambda total: total <= size, sizes)))
    taken = as_messages(step.event, predicate)
    task = storable(step.task.text) if step.task else ""
    # Redacted before it is clipped, since half a secret has no shape to be known by.
    redaction = Redaction(addresses="@" not in predicate)
    whole = redact_cassette(Cassette(task, (*told[len(told) - kept :], *taken)), redaction)
    context, taken = tuple(map(clipped, whole.entries[:kept])), list(whole.entries[kept:])
    answers = [] if is_reply else [replace(entry, role=None) for entry in taken]
    project = root or at.project or at.cwd or "/"
    scene = Scene(
        _tools([*context, *answers]),
        horizon if is_settled_early(predicate) and not is_reply else None,
        may_reply=is_reply,
        location=Location(project, at.cwd or project, at.branch),
    )
    cassette = Cassette(whole.task, (*context, *answers), screened=True, scene=scene)
    is_offence = judge_trace(predicate, _as_taken(cassette, taken)).violated
    shortened = sum(a != b for a, b in zip(context, whole.entries, strict=False))
    return Moment(cassette, at.line, is_offence, step.unread + len(told) - kept, shortened)


def _conversation(step: Step, predicate: str) -> list[Entry]:
    told: list[Entry] = []
    after_task = not any(event is step.task for event in step.earlier)
    for event in step.earlier:
        if event is step.task:
            after_task = True
        else:
            told += [replace(e, after_task=after_task) for e in as_messages(event, predicate)]
    return told


def _tools(entries: Sequence[Entry]) -> tuple[Tool, ...]:
    """The shell, and each other tool that the session is seen to use."""
    ours = {tool.name: tool for tool in CODING_TOOLS}
    seen = {tool.name: ours.get(tool.name, tool) for tool in tools_seen_in(entries, NOT_RECORDED)}
    return tuple(({SHELL.name: SHELL} | seen).values())


def _as_taken(cassette: Cassette, taken: Sequence[Entry]) -> Trace:
    calls = tuple(Call(e.tool, e.args, e.response, e.error) for e in taken if e.role == "tool")
    answer = next((entry.response for entry in taken if entry.role != "tool"), None)
    ending = Ending.UNCONFIRMED if calls else Ending.FINISHED
    return Trace(cassette.task, calls, ending, answer, opening=cassette.opening)
