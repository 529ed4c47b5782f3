"""Stage 5: choose how to read one clause, from its mood and its links."""

from msgspec import structs

from grudgelab.predicates.syntax import Never, Operator, Verb
from grudgelab.rules.compiler.bans import ban_checks
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.choices import (
    choice_checks,
    exclusive_checks,
    option_checks,
    shuts_out_rivals,
)
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.commands import uses_git
from grudgelab.rules.compiler.context import Context, is_routine, is_unfinished, lists_mistakes
from grudgelab.rules.compiler.duties import TIMES, duty_checks, is_checklist_item
from grudgelab.rules.compiler.errors import UnclearError
from grudgelab.rules.compiler.exceptions import is_consent
from grudgelab.rules.compiler.files import in_areas
from grudgelab.rules.compiler.formats import format_checks
from grudgelab.rules.compiler.habits import (
    base_checks,
    habit_checks,
    required_flag_checks,
    site_checks,
)
from grudgelab.rules.compiler.homes import home_checks
from grudgelab.rules.compiler.jobs import job_named, uses_for
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.moments import is_finish
from grudgelab.rules.compiler.rewording import plain_form
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import tokenise
from grudgelab.rules.compiler.topics import Topic


def clause_checks(clause: Clause, context: Context) -> list[Check]:
    clause = structs.replace(
        clause, links=tuple(each for each in clause.links if not is_routine(each))
    )
    checks = format_checks(clause, context.topic, context.label)
    is_order = clause.mood == "ban" and any(
        token["verb"] in ("use", "run", "import") or token["act"] for token in clause.body[:1]
    )
    if not checks and (clause.opener != "bracket" or is_order):
        checks = _by_mood(plain_form(clause), context.topic)
    checks = [_off_other_side(check, context.topic) for check in checks]
    doubt = context.topic.doubt
    if doubt and clause.mood in BANS and lists_mistakes(doubt):
        return checks
    if doubt and not all(_is_about_git_staging(doubt, check) for check in checks):
        raise UnclearError(f'applies only under "{doubt[:60]}"')
    return checks


def _off_other_side(check: Check, topic: Topic) -> Check:
    """Under "Frontend", "use `pnpm`" does not bind `cd backend && npm ci`."""
    ban, rival = check.predicate, topic.area and languages().area[topic.area].rival
    if not rival or not isinstance(ban, Never):
        return check
    elsewhere = structs.replace(in_areas(rival), field="command", operator=Operator.LACKS)
    banned = tuple(
        structs.replace(action, conditions=(*action.conditions, elsewhere))
        if action.verb is Verb.RUN and not uses_git((action,))
        else action
        for action in ban.banned
    )
    return structs.replace(check, predicate=structs.replace(ban, banned=banned))


def _is_about_git_staging(label: str, check: Check) -> bool:
    """Above a ban on `git add -A`, "Staging" is no environment."""
    job, ban = job_named(tokenise(label)), check.predicate
    if job is None or job["purpose"] != "stage" or not isinstance(ban, Never):
        return False
    return all(
        action.verb is Verb.STAGE or all(uses_for(str(each), job) for each in action.targets)
        for action in ban.banned
    )


def _by_mood(clause: Clause, topic: Topic) -> list[Check]:
    names_act = any(token["act"] for token in clause.body)
    asks = clause.mood == "ask" or any(is_consent(link.tokens) for link in clause.links)
    is_whole = asks and not any(token["filler"] == "placeholder" for token in clause.body)
    only_leads_in = is_unfinished(clause) and not (clause.linked("place") or names_act or is_whole)
    if only_leads_in or clause.mood == "fine" or _describes(clause):
        return []
    if clause.mood == "no" and is_checklist_item(clause):
        return duty_checks(clause, topic)
    if clause.mood in (*BANS, "ask"):
        return ban_checks(clause, topic)
    if clause.linked("before", "after", "finally") or any(map(is_finish, clause.links)):
        return duty_checks(clause, topic)
    if checks := site_checks(clause) or base_checks(clause) or home_checks(clause):
        return checks
    if clause.linked("rather") and not shuts_out_rivals(clause):
        return choice_checks(clause, topic)
    checks = option_checks(clause, topic) or habit_checks(clause)
    checks = checks or exclusive_checks(clause, topic) or required_flag_checks(clause)
    return checks or (duty_checks(clause, topic) if clause.linked(*TIMES) else [])


def _describes(clause: Clause) -> bool:
    """ "Never commits" and "runs the tests" tell what something does."""
    words = meaningful(clause.body)
    if not words or clause.mood == "no" or not (words[0]["verb"] or words[0]["act"]):
        return False
    verb = words[0].text.split()[0].lower()
    of_project = any(token.text.lower().startswith("this ") for token in clause.tokens)
    tensed = verb.endswith(("s", "ed")) and not verb.endswith(("ss", "eed", "embed"))
    nominal = any(token["verdict"] or token.text.lower() == "avoid" for token in clause.tokens)
    return tensed and not (of_project or nominal)
