"""Stage 5, for "use X, not Y", "only use X" and "always pass `--flag`"."""

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Never, Verb
from grudgelab.rules.compiler.bans import ban_checks, merge
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link, UnclearError, meaningful
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import Thing, read_deeds, unread
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import command_pattern, sort_of
from grudgelab.rules.compiler.tokens import Token, Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind


def choice_checks(clause: Clause, topic: Topic) -> list[Check]:
    """The rejected side of a choice is a ban, under the verb and the limits of the chosen side."""
    rejected, *others = clause.linked("rather")
    if clause.subject or not _is_choice(clause):
        raise unread(clause.tokens)
    words = meaningful(clause.body)
    verb = words[:1] if words[0]["verb"] in ("run", "import", "edit", "say", "stage") else []
    start = next((i for i, token in enumerate(clause.body) if _limits(token)), len(clause.body))
    limits = [token for token in clause.body[start:] if token["manner"] != "instead"]
    if verb and verb[0]["verb"] == "edit":
        limits = []
    body = [*verb, *rejected.tokens, *(t for link in others for t in (_OR, *link.tokens)), *limits]
    links = tuple(link for link in clause.links if link.kind not in ("rather", "purpose"))
    ban = structs.replace(clause, mood="ban", body=body, links=links)
    return [with_remedy(check, clause.body[:start]) for check in ban_checks(ban, topic)]


_OR = Token("or", 0, {"join": "or"})


def _limits(token: Token) -> bool:
    return bool(token["preposition"]) or token["manner"] == "exclusive"


def _is_choice(clause: Clause) -> bool:
    words = meaningful(clause.body)
    if not words:
        return False
    if clause.mood == "prefer" or words[0]["verb"]:
        return True
    return all(token["literal"] or token["manner"] for token in words)


def with_remedy(check: Check, chosen: Tokens) -> Check:
    ban = check.predicate
    assert isinstance(ban, Never)
    if ban.instead or any(action.verb not in (Verb.RUN, Verb.CALL) for action in ban.banned):
        return check
    banned = {target for action in ban.banned for target in action.targets}
    remedies = [
        each for token in chosen for each in _remedy(token) if each.targets[0] not in banned
    ]
    if not remedies:
        return check
    kind = Kind.USE_X_NOT_Y if check.kind is Kind.FORBIDDEN_COMMAND else check.kind
    return Check(kind, structs.replace(ban, instead=merge(remedies)))


def _remedy(token: Token) -> Actions:
    sort = sort_of(Thing(token), None) if token["literal"] else None
    try:
        if sort == "command":
            return (run(command_pattern(token.text)),)
    except UnclearError:
        return ()
    return (Action(Verb.CALL, (token.text,)),) if sort == "tool" else ()


def exclusive_checks(clause: Clause, topic: Topic) -> list[Check]:
    """ "Use `pnpm` for everything" bans the other package managers."""
    deeds = read_deeds(clause.body)
    if clause.subject or len(deeds) != 1 or len(deeds[0].objects) != 1:
        return []
    deed, chosen = deeds[0], deeds[0].objects[0].token
    group = next((group for group in tools().rivals if chosen.text in group), ())
    insists = clause.mood in ("only", "must") or "exclusive" in deed.manner
    if not group or clause.mood == "prefer" or not (deed.verb == "use" or insists):
        return []
    rivals = [Token(rival, 0, chosen.roles) for rival in group if rival != chosen.text]
    rather = Link("rather", [token for rival in rivals for token in (rival, _OR)][:-1])
    return choice_checks(structs.replace(clause, links=(*clause.links, rather)), topic)


def required_flag_checks(clause: Clause) -> list[Check]:
    """ "Always pass `--locked` to `uv run`", "always commit with `-s`"."""
    deeds = read_deeds(clause.body)
    things = [thing for deed in deeds for thing in (*deed.objects, *deed.places)]
    flags = [each for each in things if each.token["literal"] and sort_of(each, None) == "flag"]
    if clause.subject or clause.mood != "must" or len(flags) != 1:
        return []
    things += [Thing(token) for link in clause.linked("if") for token in _ran(link.tokens)]
    if any(link.kind not in ("if", "purpose") for link in clause.links):
        raise unread(clause.tokens)
    flag = flags[0].token.text
    owners = [
        owner for thing in things if thing not in flags for owner in commands_of(thing, "run")
    ]
    owners = owners or list(tools().flag_owners.get(flag, ()))
    if not owners:
        raise UnclearError(f"does not say which command takes `{flag}`")
    action = Action(Verb.RUN, tuple(owners), tuple(f"{owner} {flag}" for owner in owners))
    return [Check(Kind.FORBIDDEN_FLAG, Never((action,)))]


def _ran(tokens: Tokens) -> list[Token]:
    return [token for token in meaningful(tokens) if token["verb"] not in ("run", "use")]
