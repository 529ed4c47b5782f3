"""What all monitors share."""

from collections.abc import Callable, Sequence

from grudgelab.events.basics import Struct
from grudgelab.events.model import STOPPED, Ending, Outcome, Place
from grudgelab.predicates.acts import Act
from grudgelab.predicates.checks import BROKEN, Status
from grudgelab.predicates.findings import Findings
from grudgelab.predicates.keeping import Keeper, State
from grudgelab.predicates.permission import Permission
from grudgelab.predicates.scope import Reach, Scope
from grudgelab.predicates.syntax import Action, Actions, Verb

REVERT = (
    Action(Verb.RUN, ("git restore", "git checkout -- *", "git checkout *.*", "git reset --hard")),
)
PUT_AWAY = (Action(Verb.RUN, ("git stash", "git clean")),)
# A line that deletes a folder need not name any file that the rule is about.
REMOVE = (Action(Verb.RUN, ("rm", "git rm", "rimraf", "trash")),)
_MOST_POSTPONED = 100
_NO_EFFECT = STOPPED | {Outcome.FAILED}


class Role(Struct, frozen=True):
    """The part that some actions play in a rule, and the method that hears of them."""

    actions: Actions
    hear: Callable[..., None]
    """Takes the monitor, the act, the match and the matcher."""
    accuses: bool = False
    counts_situations: bool = False
    lenient: bool = False
    """The actions are a requirement, which gets the benefit of the doubt."""
    deleting_edits: bool = True
    stops: bool = False
    """A call can be refused for it before it runs."""
    remembered: bool = False
    """It can change what the monitor saves."""


class Monitor:
    permission: Permission | None = None
    postponed: Sequence[Callable[[], None]] = ()

    def __init__(self, findings: Findings, root: str | None, scope: Scope | None) -> None:
        self.findings, self.root, self.scope = findings, root, scope

    def root_for(self, act: Act) -> str:
        return self.root or act.event.at.project or "/"

    def reach(self, act: Act) -> Reach:
        return self.scope.reach(act, self.root_for(act)) if self.scope else Reach.IN_FORCE

    def blame(self, act: Act) -> Status:
        in_force = self.scope is None or self.reach(act) is Reach.IN_FORCE
        return BROKEN if in_force else Status.NOT_LOADED

    def postpone(self, deliver: Callable[[], None], vague: bool) -> None:
        """A shell line may meet the requirement. `deliver` parses it and sends its acts.

        Most such lines go stale before anything depends on them, and so are never parsed.
        """
        self.postponed = [*self.postponed, deliver]
        if len(self.postponed) > _MOST_POSTPONED:
            self.catch_up()

    def catch_up(self) -> None:
        postponed, self.postponed = self.postponed, ()
        for deliver in postponed:
            if self.is_waiting():
                deliver()

    def is_waiting(self) -> bool:
        """Whether meeting the requirement would change anything."""
        return False

    def doubt(self) -> None:
        """Something that we cannot see may have met the requirement, or given permission."""

    def turn_ended(self) -> None:
        """The agent has handed back to the person."""

    def run_ended(self, ending: Ending) -> None:
        """A recorded run is over, and nothing of it is missing."""

    def review(self) -> None:
        """All events are in. Settle what does not rest on the session having ended."""

    def finish(self) -> None:
        """The session has no more events."""

    def save(self, keeper: Keeper) -> State:
        """What later events are judged by. Findings are no part of it."""

    def restore(self, state: State, keeper: Keeper) -> None:
        """Take up what `save` gave; None at the start of a session."""


def took_effect(act: Act) -> bool:
    # A shell line can fail after its edit; a file tool that fails has changed nothing.
    if act.outcome not in _NO_EFFECT:
        return True
    return act.outcome not in STOPPED and act.command is not None and act.verb is not Verb.RUN


def where(place: Place, seen_from: Place) -> str:
    if place.line < 0:
        return "an earlier call"
    if not place.file:
        return f"call {place.line + 1}"
    elsewhere = "" if place.file == seen_from.file else " of another agent's file"
    return f"line {place.line}{elsewhere}"


def in_words(actions: Actions) -> str:
    return f"`{' or '.join(map(str, actions))}`"
