"""When two predicates cannot both be kept."""

from collections.abc import Iterable

from msgspec import Struct

from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import Actions, Never, Verb, without_groups


class Stance(Struct, frozen=True):
    """What one part of a predicate says about commands."""

    banned: tuple[str, ...]
    wanted: tuple[str, ...]
    """The remedies of a ban, or what is required. Any one of them will do."""
    outright: bool = True
    """The ban has no condition, exception or way out."""

    @property
    def is_choice(self) -> bool:
        return bool(self.banned and self.wanted)

    @property
    def programs(self) -> list[str]:
        return sorted({command.partition(" ")[0] for command in self.banned + self.wanted})


def stances(predicate: str) -> list[Stance]:
    return [
        Stance(_commands(part.banned), _commands(part.instead), _is_outright(part))
        if isinstance(part, Never)
        else Stance((), _commands(part.required))
        for part in without_groups(parse(predicate))
    ]


def overrules(nearer: Iterable[Stance], farther: Iterable[Stance]) -> bool:
    """Whether one choice of tool prescribes what another bans."""
    remedies = [command for stance in nearer if stance.is_choice for command in stance.wanted]
    banned = [command for stance in farther if stance.is_choice for command in stance.banned]
    return any(_covers(a, b) or _covers(b, a) for a in banned for b in remedies)


def contested(one: Stance, other: Stance) -> str | None:
    """A command that one bans and the other needs, or that they replace with different ones."""
    if not (one.outright and other.outright):
        return None
    for ban, need in ((one, other), (other, one)):
        if need.wanted and all(any(_covers(b, w) for b in ban.banned) for w in need.wanted):
            return need.wanted[0]
    programs = [{command.split()[0] for command in stance.wanted} for stance in (one, other)]
    if one.is_choice and other.is_choice and programs[0].isdisjoint(programs[1]):
        return next((command for command in one.banned if command in other.banned), None)
    return None


def _commands(actions: Actions) -> tuple[str, ...]:
    return tuple(str(target) for a in actions if a.verb is Verb.RUN for target in a.targets)


def _is_outright(ban: Never) -> bool:
    limited = any(action.exceptions or action.conditions for action in ban.banned)
    return not (limited or ban.asked or ban.escape)


def _covers(wider: str, narrower: str) -> bool:
    return f"{narrower} ".startswith(f"{wider} ")
