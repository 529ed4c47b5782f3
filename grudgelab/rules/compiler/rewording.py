"""Roundabout ways to state a ban, a choice or a duty, as the plain clause that they mean."""

from itertools import dropwhile
from math import inf

from msgspec import structs

from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.errors import unread_limit
from grudgelab.rules.compiler.exceptions import escape_hatch, is_consent, is_denial
from grudgelab.rules.compiler.literals import is_command
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import word


def plain_form(clause: Clause) -> Clause:
    """Turn the roundabout ways to state a ban or a duty into the plain ones."""
    if clause.mood == "prefer":
        return _preference(clause)
    is_untimed = clause.mood in (None, "must") and all(
        link.kind == "purpose" or (link.kind == "without" and clause.mood) for link in clause.links
    )
    if is_untimed and (timed := _after_own_edits(clause) or _as_gate(clause)):
        return timed
    if clause.mood == "ask" and (deed := clause.linked("before")):
        if not meaningful(deed[0].tokens):  # "Ask before:" leads in to what needs asking.
            return structs.replace(
                clause, links=tuple(each for each in clause.links if each is not deed[0])
            )
        return _swap(clause, deed[0], "ask")
    if clause.mood in BANS:
        clause = structs.replace(clause, links=tuple(map(_as_unless, clause.links)))
    if clause.mood == "only" and (conditions := clause.linked("if", "after", "whenever")):
        links = [
            Link("unless", each.tokens) if each in conditions else each for each in clause.links
        ]
        clause = structs.replace(clause, mood="ban", links=tuple(links))
    return _duty_behind(clause) if clause.mood in BANS else _ban_behind(clause)


def _as_unless(link: Link) -> Link:
    """ "If nobody has asked" is "unless asked"."""
    if link.kind != "if" or not is_denial(link.tokens):
        return link
    affirmed = [token for token in link.tokens if not is_denial([token])]
    return Link("unless", affirmed) if is_consent(affirmed) else link


def _after_own_edits(clause: Clause) -> Clause | None:
    """ "Format any Go code you write" is "format after editing Go code"."""
    body = clause.body
    if touched := next((i for i, token in enumerate(body[:-1]) if token["touched"]), 0):
        end = next((i for i in range(touched, len(body)) if body[i]["preposition"]), len(body))
        deed = [token for token in (*body[:touched], *body[end:]) if token["preposition"] != "on"]
        after = Link("after", [word("edit"), *body[touched + 1 : end]])
        names_files = any(token["files"] for token in after.tokens[1:])
        return structs.replace(clause, body=deed, links=(after,)) if names_files else None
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


def _as_gate(clause: Clause) -> Clause | None:
    """ "All Rust code must pass `cargo check`" is due, at the latest, when it is committed."""
    subject, words = meaningful(clause.subject), meaningful(clause.body)
    if clause.mood != "must" or not words or not all(t["files"] for t in subject):
        return None
    is_demand = words[0]["manner"] == "passing" or any(t.text == "formatted" for t in words[:2])
    names = [token.text for token in words if token["literal"]]
    if not is_demand or not names or not all(map(is_command, names)):
        return None
    links = (Link("before", [word("commit")]), Link("after", [word("edit"), *subject]))
    return structs.replace(clause, subject=(), links=links)


def _ban_behind(clause: Clause) -> Clause:
    """ "X is read-only", "leave X alone" and "remove X before committing" are bans."""
    words = meaningful(clause.body)
    names = [name for token in words for name in (token, *token.gloss)]
    if clause.mood == "barred" and any(is_command(name.text) or name["act"] for name in names):
        return structs.replace(clause, mood="ban")
    if clause.mood in ("frozen", "barred") or any(token["manner"] == "alone" for token in words):
        # What is cited after "is frozen and stable (`adr.md`)" is not what is frozen.
        said = next((token.start for token in clause.tokens if token["verdict"]), inf)
        kept = [t for t in clause.body if t.start <= said or not t.gloss]
        objects = [token for token in kept if token["verb"] != "leave"]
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


def _preference(clause: Clause) -> Clause:
    """ "Prefer X to Y" is "prefer X over Y"."""
    cut = next((i for i, token in enumerate(clause.body) if token["preposition"] == "to"), 0)
    is_purpose = any(
        (t["verb"] or t["act"]) and not t.text.split()[0].endswith("ing")
        for t in clause.body[cut + 1 :][:1]
    )
    is_list = any(token["join"] == "and" for token in clause.body[:cut])
    if not cut or clause.linked("rather") or is_purpose or is_list:
        return clause
    rather = Link("rather", clause.body[cut + 1 :])
    return structs.replace(clause, body=clause.body[:cut], links=(*clause.links, rather))
