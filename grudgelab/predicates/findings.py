"""What the evaluator reports about each opportunity."""

from msgspec import Struct

from grudgelab.events.excerpts import Excerpt, excerpt
from grudgelab.events.model import Outcome, Place, ToolCall
from grudgelab.predicates.acts import Act
from grudgelab.predicates.checks import Status
from grudgelab.predicates.conditions import Hit


class Proof(Struct, frozen=True, gc=False):
    at: Place
    tool: str | None
    outcome: Outcome | None
    excerpt: Excerpt
    why: str | None
    """What the excerpt cannot show, such as the test run that never came."""
    provisional: bool
    """It rests on the session having ended, and a resumed copy may yet put it right."""


class Findings(Struct, gc=False):
    """One check's opportunities, by event id."""

    statuses: dict[str, Status] = {}
    proofs: dict[str, Proof] = {}
    session_ended: bool = False

    def note(self, event_id: str, status: Status) -> bool:
        if event_id in self.statuses and status <= self.statuses[event_id]:
            return False
        self.statuses[event_id] = status
        return True

    def prove(self, act: Act, status: Status, hit: Hit, why: str | None = None) -> None:
        if self.note(act.event.id, status):
            event = act.event
            tool = event.tool if isinstance(event, ToolCall) else None
            quoted = excerpt(hit.text, hit.start, hit.end)
            self.proofs[event.id] = Proof(
                event.at, tool, act.outcome, quoted, why, self.session_ended
            )
