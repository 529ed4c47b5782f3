"""When two files prescribe opposite tools, the one nearer to the work wins."""

from collections.abc import Iterator, Sequence

from grudgelab.adherence.rulebooks import Rulebook
from grudgelab.predicates.syntax import Actions, Never, Predicate, Verb, without_groups


def overruled(book: Rulebook, nearer: Sequence[Rulebook]) -> frozenset[str]:
    """The ids of rules that ban a command which a nearer file tells the agent to use."""
    texts = (rule.predicate for other in nearer for rule, _ in other.checked)
    choices = [text for text in texts if text and ", instead run" in text]
    if not (choices and book.checked):
        return frozenset()
    from grudgelab.predicates.parser import parse  # Slow to import, and seldom needed here.

    remedies = {c for text in choices for ban in _bans(parse(text)) for c in _commands(ban.instead)}
    return frozenset(
        rule.id
        for rule, _ in book.checked
        for ban in _bans(parse(rule.predicate or ""))
        if ban.instead and any(_covers(a, b) for a in _commands(ban.banned) for b in remedies)
    )


def _bans(predicate: Predicate) -> Iterator[Never]:
    return (part for part in without_groups(predicate) if isinstance(part, Never))


def _commands(actions: Actions) -> list[str]:
    return [str(target) for a in actions if a.verb is Verb.RUN for target in a.targets]


def _covers(one: str, other: str) -> bool:
    return all(a == b for a, b in zip(one.split(), other.split(), strict=False))
