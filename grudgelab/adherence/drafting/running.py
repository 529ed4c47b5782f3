"""Asking for a predicate for each rule, and trying each on the history."""

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.drafting.drafts import Draft, Drafts, Status
from grudgelab.adherence.drafting.primer import Proposal, question
from grudgelab.adherence.results import RuleResult
from grudgelab.adherence.unchecked import unchecked_rules
from grudgelab.errors import GrudgelabError
from grudgelab.models import BudgetSpentError, Model, ModelError
from grudgelab.models.connecting import as_model
from grudgelab.models.failures import briefly
from grudgelab.rules.model import Kind
from grudgelab.wording import counted

_REPAIRS = 2


def draft(audit: Audit, model: Model | str, *, rule: str | None = None) -> Drafts:
    """Have a model draft predicates, each with its backtest. It is sent rules, never transcripts.

    model: from `connect`, or a name that it takes.
    rule: the start of a rule's id, or words from its text. By default, every concrete rule that
        the compiler abstained on.
    """
    model, rules = as_model(model), unchecked_rules(audit, rule)
    notes = list(audit.notes)
    concrete = [result for result in rules if result.kind != Kind.JUDGMENT]
    if len(concrete) < len(rules) and not (rule or audit.request.rule):
        left_out = counted(len(rules) - len(concrete), "rule")
        notes.append(f"Left out {left_out} of judgment. To try one, name it with --rule.")
        rules = concrete
    rules.sort(key=lambda result: -result.sessions)  # The budget goes to the most widely loaded.
    answers = model.ask_all(list(map(question, rules)), Proposal, repairs=_REPAIRS)
    drafts = [_tried(audit, *pair, model.name) for pair in zip(rules, answers, strict=True)]
    drafts.sort(key=lambda found: list(Status).index(found.status))
    return Drafts(model.name, tuple(drafts), (*notes, *model.notes))


def _tried(audit: Audit, rule: RuleResult, answer: Proposal | ModelError, model: str) -> Draft:
    if isinstance(answer, ModelError):
        status = Status.SKIPPED if isinstance(answer, BudgetSpentError) else Status.FAILED
        return Draft(rule, model, status, str(answer))
    if not answer.predicate.strip():
        return Draft(rule, model, Status.DECLINED, briefly(answer.reason))
    try:
        backtest = audit.backtest(answer.predicate, rule)
    except GrudgelabError as error:
        return Draft(rule, model, Status.FAILED, f"The draft could not be backtested. {error}")
    return Draft(rule, model, Status.DRAFTED, briefly(answer.reason), backtest)
