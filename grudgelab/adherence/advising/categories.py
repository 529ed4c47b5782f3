"""What sort of rule it is."""

from pathlib import Path

from grudgelab.adherence.advising.advice import Category
from grudgelab.adherence.results import RuleResult
from grudgelab.rules.model import Kind
from grudgelab.rules.wordlists import word_patterns

_WORDS = word_patterns(Path(__file__).with_name("words.toml"))
_LONGEST_PLATITUDE = 8


def category_of(rule: RuleResult) -> Category:
    """The first that fits."""
    guards = rule.kind in (Kind.PROTECTED_PATH, Kind.NEEDS_PERMISSION)
    if guards or _WORDS["safety"].search(f"{rule.heading} {rule.text} {rule.predicate}"):
        return Category.SAFETY
    if rule.kind == Kind.ASSISTANT_TEXT or (
        not rule.predicate and _WORDS["reply"].search(rule.text)
    ):
        return Category.OUTPUT_SHAPE
    return Category.CONVERTIBLE if rule.predicate else Category.JUDGMENT


def vague_words(rule: RuleResult) -> str | None:
    """What a rule leans on, if it is too short to say anything else."""
    if rule.kind != Kind.JUDGMENT or "`" in rule.text:
        return None
    found = _WORDS["vague"].search(rule.text)
    return found[0] if found and len(rule.text.split()) <= _LONGEST_PLATITUDE else None
