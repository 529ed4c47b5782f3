"""Passives and statements that are meant as orders: "`a` is never edited", "docs hold no emoji"."""

from itertools import takewhile

from msgspec import structs

from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, word

Parts = tuple[str | None, Tokens, Tokens]
"""A mood, a subject and a body."""


def as_order(mood: str, subject: Tokens, body: Tokens) -> Parts:
    last = subject[-1]
    if body and body[0]["manner"] == "be" and (active := _active(subject, body[1:])):
        return mood, (), active
    if mood == "ban" and _is_copula(last) and _is_practice(body):
        return mood, (), _active(subject[:-1], body)
    if mood == "ban" and body[1:] and body[0]["landing"] and body[1]["preposition"]:
        return mood, (), [word("put"), *subject, *body[1:]]
    if mood == "no" and last["verb"] in ("write", "leave", "use", "import"):
        return "ban", subject[:-1], [word(last.roles["verb"]), *body]
    return mood, subject, body


def without_passive(body: Tokens) -> Tokens:
    """Beside "only", which may stand anywhere in "docs are added only on request"."""
    at = next((index for index, token in enumerate(body) if _is_copula(token)), 0)
    is_subject = at and not any(token["verb"] and not token["act"] for token in body[:at])
    return (_active(body[:at], body[at + 1 :]) if is_subject else []) or body


def _is_copula(token: Token) -> bool:
    return token.text.lower() in ("is", "are", "get", "gets")


def _is_practice(body: Tokens) -> bool:
    """ "Is never overwritten" may tell what a program does. Only people edit by hand."""
    by_people = any(token["personal"] for token in body)
    return bool(body) and _is_participle(body[0]) and (by_people or len(meaningful(body)) > 2)


def _is_participle(token: Token) -> bool:
    return bool(token.roles.keys() & {"verb", "act", "moving", "evading"}) and not token["literal"]


def _active(subject: Tokens, rest: Tokens) -> list[Token]:
    """ "`a` ... moved or deleted by hand" as "move or delete `a` by hand"."""
    end = int(bool(rest) and _is_participle(rest[0]))
    while end and (joins := list(takewhile(lambda token: token["join"], rest[end:]))):
        following = rest[end + len(joins) :][:1]
        if not any(_is_participle(each) or each.text.endswith("ed") for each in following):
            break
        end += len(joins) + 1
    verbs = [t if t["join"] else structs.replace(t, text=f"be {t.text}") for t in rest[:end]]
    return [*verbs, *subject, *rest[end:]] if verbs else []
