"""Running the judge: choose the rules and their spans, ask, and check each answer."""

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.judging.choosing import Chooser
from grudgelab.adherence.judging.judgment import Judgment
from grudgelab.adherence.judging.opinions import Opinion, question, weigh
from grudgelab.adherence.judging.results import JudgedSpan, JudgedVerdict, sum_up
from grudgelab.adherence.judging.searching import search
from grudgelab.adherence.unchecked import unchecked_rules
from grudgelab.models import Model
from grudgelab.models.connecting import as_model, require_count
from grudgelab.transcripts.locating import Paths


def judge(
    audit: Audit,
    model: Model | str,
    *,
    rule: str | None = None,
    spans: int = 4,
    exclude_projects: Paths = None,
) -> Judgment:
    """Ask a model whether the agent kept the rules that have no predicate.

    model: from `connect`, or a name that it takes.
    rule: the start of a rule's id, or words from its text. By default, every such rule.
    spans: how many short, scrubbed excerpts the model is shown for each rule.
    exclude_projects: paths of projects, or parts of their names, from which nothing is sent.
    """
    require_count("spans", spans, 1)
    model, rules = as_model(model), {r.rule_id: r for r in unchecked_rules(audit, rule)}
    chooser = Chooser({rule_id: result.text for rule_id, result in rules.items()}, spans)
    notes = search(audit, rules.values(), chooser, exclude_projects) if rules else []
    chosen = chooser.spans()
    answers = model.ask_all([question(rules[span.rule_id], span) for span in chosen], Opinion)
    by_rule: dict[str, list[JudgedSpan]] = {rule_id: [] for rule_id in rules}
    for span, answer in zip(chosen, answers, strict=True):
        own = by_rule[span.rule_id]
        own.append(weigh(span, answer, model.name, own))
    results = [
        sum_up(rules[rule_id], model.name, chooser.relevant[rule_id], own)
        for rule_id, own in by_rule.items()
    ]
    results.sort(key=lambda result: (list(JudgedVerdict).index(result.verdict), -result.violated))
    judged = tuple(span for result in results for span in by_rule[result.rule_id])
    return Judgment(model.name, tuple(results), judged, (*notes, *model.notes))
