"""What a clause takes from the heading, lead-in or label before it."""

from msgspec import Struct, structs

from grudgelab.rules.compiler.clauses import BANS, Clause, Link, meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, spell
from grudgelab.rules.compiler.topics import Topic, narrow


class Context(Struct, frozen=True):
    topic: Topic = Topic()
    lead: Clause | None = None
    """An unfinished clause, such as "Never run" or "Before pushing", that what follows completes."""
    label: Tokens = ()


def is_unfinished(clause: Clause) -> bool:
    """Whether it has a mood or a condition but names nothing, as in "Never run these commands"."""
    if meaningful(clause.subject) or not (clause.mood or clause.links or _verbs(clause)):
        return False
    generic = all(_is_generic(token) for token in meaningful(clause.body))
    return generic and clause.mood not in ("fine", "frozen")


def _is_generic(token: Token) -> bool:
    if token["literal"]:
        return token.text == "git"
    return bool(token["verb"] or token["noun"] or token["manner"]) and not token["act"]


def _verbs(clause: Clause) -> list[Token]:
    words = meaningful(clause.body)
    return [token for token in words if token["verb"] and token.text[-1] not in "sS"]


def enter(context: Context, clause: Clause) -> Context:
    """The context of whatever `clause` introduces."""
    clause = complete(context, clause)
    topic = narrow(context.topic, clause.tokens)
    if any(token["soft"] for token in clause.tokens):
        topic = structs.replace(topic, doubt=spell(clause.tokens))
    if is_unfinished(clause):
        manner = [token for token in clause.body if token["manner"]]
        return Context(
            topic, structs.replace(clause, body=[*_verbs(clause), *manner]), clause.tokens
        )
    conditions = tuple(
        link for link in clause.links if link.fronted or link.kind in ("if", "unless")
    )
    lead = Clause((), "start", links=conditions) if conditions else None
    return Context(topic, lead, clause.tokens)


def complete(context: Context, clause: Clause) -> Clause:
    lead = context.lead
    if lead is None:
        return clause
    own = {link.kind for link in clause.links} & {"before", "after"}
    inherited = [Link(link.kind, link.tokens, True) for link in lead.links if link.kind not in own]
    clause = structs.replace(clause, links=(*inherited, *clause.links))
    if clause.mood and not (clause.mood == "must" and lead.mood in BANS):
        return clause
    words = meaningful(clause.body)
    has_verb = bool(words and (words[0]["verb"] or words[0]["act"]) and not words[0]["literal"])
    body = [token for token in lead.body if not (has_verb and token["verb"])]
    return structs.replace(clause, mood=clause.mood or lead.mood, body=[*body, *clause.body])
