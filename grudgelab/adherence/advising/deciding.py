"""The action for one rule, and its reason, from what the audit counted."""

from grudgelab.adherence.advising.advice import Action, Category
from grudgelab.adherence.advising.categories import vague_words
from grudgelab.adherence.ranking import MIN_SUPPORT
from grudgelab.adherence.results import RuleResult, Verdict
from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import Never, without_groups
from grudgelab.rules.corrections.model import State
from grudgelab.rules.model import Kind
from grudgelab.wording import counted

MIN_SESSIONS = 30
"""A situation that comes up in one session of ten is missed by 30 less than 5% of the time."""
_OFTEN = 0.25

Decision = tuple[Action, str]


def decide(rule: RuleResult, category: Category) -> Decision:
    if rule.correction == State.ADDED:
        return _without_prose(rule)
    if rule.violations:
        return _broken(rule, category)
    if rule.overruled:
        times = counted(rule.overruled, "time")
        return Action.REWRITE, f"A nearer rule file overruled it {times}. Say where it applies."
    if rule.verdict is Verdict.PASSED:
        kept = f"Kept in {rule.opportunities:,} of {rule.opportunities:,}"
        few = rule.opportunities < MIN_SUPPORT
        return Action.KEEP, f"{kept}, which is too few to say more." if few else f"{kept}."
    if rule.verdict is Verdict.ASLEEP:
        return _asleep(rule, category)
    return _unchecked(rule, category)


def _without_prose(rule: RuleResult) -> Decision:
    """It has no words to rewrite, and none that cost tokens."""
    if rule.violations:
        broken = f"Broken in {rule.violations:,} of {rule.opportunities:,}"
        return Action.ENFORCE, f"{broken}, and no rule tells the agent. Write one, or add a hook."
    return Action.KEEP, "It was never broken, and a check with no prose costs no tokens."


def _broken(rule: RuleResult, category: Category) -> Decision:
    broken = f"Broken in {rule.violations:,} of {rule.opportunities:,}"
    if category is Category.SAFETY:
        return Action.ENFORCE, f"{broken}, and once may be too often. Back it with a hook."
    supported, often = rule.opportunities >= MIN_SUPPORT, (rule.rate_low or 0) > _OFTEN
    if not (supported or often):
        return Action.KEEP, f"{broken}, which is too few to act on."
    if category is Category.OUTPUT_SHAPE:
        return Action.REWRITE, f"{broken}, and no hook can hold a reply back. Show a good one."
    if supported:
        return Action.ENFORCE, f"{broken}: the words alone do not hold. Back it with a hook."
    return Action.REWRITE, f"{broken}, from the start. Say why, and show what to do."


def _asleep(rule: RuleResult, category: Category) -> Decision:
    never = f"It never came up in {counted(rule.sessions, 'session')}"
    if not rule.sessions:
        return Action.KEEP, "No session had it loaded, so nothing is known."
    if rule.not_loaded or rule.before_opportunities or rule.marked_wrong:
        return Action.KEEP, rule.reason or f"{never}."
    if category is Category.SAFETY:
        return Action.KEEP, f"{never}, but a safety rule is for the rare day that it does."
    if _could_be_obeyed_unseen(rule.predicate or ""):
        return Action.KEEP, f"{never}, which is also how an obeyed ban looks."
    if rule.sessions < MIN_SESSIONS:
        return Action.KEEP, f"{never}. It takes {MIN_SESSIONS} to call a rule unused."
    cost = f"est. {counted(rule.token_rent, 'token')}"
    return Action.DELETE, f"{never}, at a cost of {cost}. Keep it only for work still to come."


def _could_be_obeyed_unseen(predicate: str) -> bool:
    """Keeping a bare ban leaves no trace. Keeping one with a remedy or a condition does."""
    return any(
        isinstance(part, Never)
        and not part.instead
        and not all(action.conditions for action in part.banned)
        for part in without_groups(parse(predicate))
    )


def _unchecked(rule: RuleResult, category: Category) -> Decision:
    if rule.correction or rule.predicate:
        return Action.KEEP, rule.reason or "It is not checked."
    if words := vague_words(rule):
        return Action.REWRITE, f"“{words}” does not say what to do. Name it, or give an example."
    if category is Category.SAFETY:
        return Action.KEEP, "No check settles it, and a safety rule needs no evidence to stay."
    if rule.kind == Kind.JUDGMENT:
        return Action.KEEP, "It takes judgment, so the transcripts say nothing for or against it."
    return Action.KEEP, f"It has no check ({rule.reason}). Pin a predicate to have it counted."
