"""Stage 5: choose how to read one clause, from its mood and its links."""

from itertools import dropwhile

from msgspec import structs

from grudgelab.predicates.syntax import Never, Verb
from grudgelab.rules.compiler.bans import ban_checks
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.choices import (
    choice_checks,
    exclusive_checks,
    option_checks,
    shuts_out_rivals,
)
from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.context import Context, is_routine, is_unfinished, lists_mistakes
from grudgelab.rules.compiler.duties import TIMES, duty_checks
from grudgelab.rules.compiler.errors import UnclearError, unread_limit
from grudgelab.rules.compiler.exceptions import escape_hatch, is_consent
from grudgelab.rules.compiler.formats import format_checks
from grudgelab.rules.compiler.habits import (
    base_checks,
    habit_checks,
    required_flag_checks,
    site_checks,
)
from grudgelab.rules.compiler.jobs import job_named, uses_for
from grudgelab.rules.compiler.literals import is_command
from grudgelab.rules.compiler.moments import is_finish
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import tokenise, word
from grudgelab.rules.compiler.topics import Topic


def clause_checks(clause: Clause, context: Context) -> list[Check]:
    clause = structs.replace(
        clause, links=tuple(each for each in clause.links if not is_routine(each))
    )
    checks = format_checks(clause, context.topic, context.label)
    is_order = clause.mood == "ban" and any(t["verb"] in ("use", "run") for t in clause.body[:1])
    if not checks and (clause.opener != "bracket" or is_order):
        checks = _by_mood(_plain_form(clause), context.topic)
    doubt = context.topic.doubt
    if doubt and clause.mood in BANS and lists_mistakes(doubt):
        return checks
    if doubt and not all(_is_about_git_staging(doubt, check) for check in checks):
        raise UnclearError(f'applies only under "{doubt[:60]}"')
    return checks


def _is_about_git_staging(label: str, check: Check) -> bool:
    """Above a ban on `git add -A`, "Staging" is no environment."""
    job, ban = job_named(tokenise(label)), check.predicate
    if job is None or job["purpose"] != "stage" or not isinstance(ban, Never):
        return False
    return all(
        action.verb is Verb.STAGE or all(uses_for(str(each), job) for each in action.targets)
        for action in ban.banned
    )


def _preference(clause: Clause) -> Clause:
    """ "Prefer X to Y" is "prefer X over Y"."""
    cut = next((i for i, token in enumerate(clause.body) if token["preposition"] == "to"), 0)
    if not cut or clause.linked("rather"):
        return clause
    rather = Link("rather", clause.body[cut + 1 :])
    return structs.replace(clause, body=clause.body[:cut], links=(*clause.links, rather))


def _by_mood(clause: Clause, topic: Topic) -> list[Check]:
    names_act = any(token["act"] for token in clause.body)
    only_leads_in = is_unfinished(clause) and not (clause.linked("place") or names_act)
    if only_leads_in or clause.mood == "fine" or _describes(clause):
        return []
    if clause.mood in (*BANS, "ask"):
        return ban_checks(clause, topic)
    if clause.linked("before", "after", "finally") or any(map(is_finish, clause.links)):
        return duty_checks(clause, topic)
    if checks := site_checks(clause):
        return checks
    if clause.linked("rather") and not shuts_out_rivals(clause):
        return choice_checks(clause, topic)
    checks = option_checks(clause, topic) or habit_checks(clause) or base_checks(clause)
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


def _plain_form(clause: Clause) -> Clause:
    """Turn the roundabout ways to state a ban or a duty into the plain ones."""
    if clause.mood == "prefer":
        return _preference(clause)
    if clause.mood in (None, "must") and not clause.links and (timed := _after_own_edits(clause)):
        return timed
    if clause.mood == "ask" and (deed := clause.linked("before")):
        if not meaningful(deed[0].tokens):  # "Ask before:" leads in to what needs asking.
            return structs.replace(
                clause, links=tuple(each for each in clause.links if each is not deed[0])
            )
        return _swap(clause, deed[0], "ask")
    if clause.mood == "only" and (conditions := clause.linked("if", "after", "whenever")):
        links = [
            Link("unless", each.tokens) if each in conditions else each for each in clause.links
        ]
        clause = structs.replace(clause, mood="ban", links=tuple(links))
    return _duty_behind(clause) if clause.mood in BANS else _ban_behind(clause)


def _after_own_edits(clause: Clause) -> Clause | None:
    """ "Format any Go code you write" is "format after editing Go code"."""
    body = clause.body
    you = next((index for index, token in enumerate(body) if token.text in ("you", "you've")), 0)
    tail = meaningful(body[you:])
    if (
        not you
        or not tail
        or not all(token["verb"] in ("write", "edit", "create") for token in tail)
    ):
        return None
    start = next((index for index, token in enumerate(body[:you]) if index and token["files"]), 0)
    deed = [token for token in body[:start] if token["preposition"] != "on"]
    after = Link("after", [word("edit"), *body[start:you]])
    return structs.replace(clause, body=deed, links=(after,)) if start else None


def _ban_behind(clause: Clause) -> Clause:
    """ "X is read-only", "leave X alone" and "remove X before committing" are bans."""
    words = meaningful(clause.body)
    names = [name for token in words for name in (token, *token.gloss)]
    if clause.mood == "barred" and any(is_command(name.text) or name["act"] for name in names):
        return structs.replace(clause, mood="ban")
    if clause.mood in ("frozen", "barred") or any(token["manner"] == "alone" for token in words):
        objects = [token for token in clause.body if token["verb"] != "leave"]
        return structs.replace(clause, mood="ban", body=[word("edit"), *objects])
    moments = [
        (link.kind, *(token["act"] for token in meaningful(link.tokens))) for link in clause.links
    ]
    if (
        words
        and words[0]["verb"] == "delete"
        and moments in ([("before", "commit")], [("finally",)])
    ):
        objects = [token for token in clause.body if token is not words[0]]
        return structs.replace(clause, mood="ban", body=[word("leave"), *objects], links=())
    return clause


def _swap(clause: Clause, link: Link, mood: str, *added: Link) -> Clause:
    if mood == "ask" and not all(token["consent"] for token in meaningful(clause.body)):
        raise unread_limit(clause.body)
    links = (*(each for each in clause.links if each is not link), *added)
    return structs.replace(clause, mood=mood, body=link.tokens, links=links)


def _duty_behind(ban: Clause) -> Clause:
    """ "Never push without running the tests" is "run the tests before pushing"."""
    skipped = list(dropwhile(lambda token: not token["skipping"], ban.body))[1:]
    if skipped and meaningful(ban.body)[0]["skipping"] and ban.linked("before", "after", "finally"):
        return structs.replace(ban, mood="must", body=skipped)
    for link in ban.linked("without", "unless", "until", "before"):
        runs = any(token["verb"] == "run" or token["manner"] == "passing" for token in link.tokens)
        if runs and not (link.fronted or is_consent(link.tokens) or escape_hatch(link.tokens)):
            return _swap(ban, link, "must", Link("before", ban.body))
    return ban
