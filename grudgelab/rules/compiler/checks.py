"""A predicate with the kind of rule that it checks."""

from msgspec import Struct

from grudgelab.predicates.syntax import After, Before, Never
from grudgelab.rules.model import Kind


class Check(Struct, frozen=True):
    kind: Kind
    predicate: Never | Before | After
    presumed: bool = False
    """It bans the rivals of a tool only because the rule names none of them."""
    left_out: str | None = None
    """Why another item of the same list is not checked."""


def banned_targets(checks: list[Check]) -> list[str]:
    bans = [check.predicate for check in checks if isinstance(check.predicate, Never)]
    return [str(target) for ban in bans for action in ban.banned for target in action.targets]
