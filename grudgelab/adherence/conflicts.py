"""When two files prescribe opposite tools, the one nearer to the work wins."""

from collections.abc import Sequence

from grudgelab.adherence.rulebooks import Rulebook


def overruled(book: Rulebook, nearer: Sequence[Rulebook]) -> frozenset[str]:
    """The ids of rules that ban a command which a nearer file tells the agent to use."""
    texts = (rule.predicate for other in nearer for rule, _ in other.checked)
    choices = [text for text in texts if text and ", instead run" in text]
    if not (choices and book.checked):
        return frozenset()
    from grudgelab.rules.conflicts import overrules, stances  # Slow to import, and seldom needed.

    theirs = [stance for text in choices for stance in stances(text)]
    return frozenset(
        rule.id for rule, _ in book.checked if overrules(theirs, stances(rule.predicate or ""))
    )
