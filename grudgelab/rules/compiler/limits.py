"""What the links of a ban make of it: "unless asked", "except in tests", "when committing"."""

from itertools import pairwise

from msgspec import structs

from grudgelab.predicates.syntax import Actions, Never, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.errors import UnclearError, unread_limit
from grudgelab.rules.compiler.exceptions import (
    escape_hatch,
    exempting,
    is_consent,
    unless_asked,
    unless_flagged,
    with_escape,
)
from grudgelab.rules.compiler.jobs import as_place, as_purpose, unknown_purpose
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.tokens import Tokens, word
from grudgelab.rules.model import Kind


def job_as_place(link: Link) -> Link:
    if link.kind == "purpose":
        return Link("place", [word("for"), unknown_purpose(link.tokens)])
    if link.kind != "if" or any(t["act"] not in (None, "add_dependency") for t in link.tokens):
        return link
    return (
        Link("place", place)
        if (place := as_purpose(link.tokens) or as_place(link.tokens))
        else link
    )


def needing_permission(check: Check) -> Check:
    assert isinstance(check.predicate, Never)
    return Check(Kind.NEEDS_PERMISSION, unless_asked(check.predicate))


def limited_by(link: Link, check: Check) -> Check:
    ban = check.predicate
    assert isinstance(ban, Never)
    if link.kind == "place" or (
        link.kind == "rather" and (link.fronted or _names_alternative(link.tokens))
    ):
        return check
    if link.kind == "if" and (banned := _during(link.tokens, ban)):
        return Check(check.kind, structs.replace(ban, banned=banned))
    if link.kind in ("unless", "until", "without", "before", "rather") and is_consent(link.tokens):
        return needing_permission(check)
    if link.kind in ("unless", "without", "except") and (hatch := escape_hatch(link.tokens)):
        return Check(check.kind, with_escape(ban, hatch))
    if link.kind == "without" and (flagged := unless_flagged(ban, link.tokens)):
        return Check(Kind.FORBIDDEN_FLAG, flagged)
    if link.kind == "after" and [token["files"] for token in meaningful(link.tokens)] == ["code"]:
        return check  # "After changes" is when an agent would do it.
    if link.kind == "except":
        return Check(check.kind, exempting(ban, link.tokens))
    if link.kind == "before" and link.fronted and check.kind is Kind.FORBIDDEN_CONTENT:
        return Check(check.kind, structs.replace(ban, undone=True))
    if link.kind == "before" and link.fronted and all(a.verb is Verb.STAGE for a in ban.banned):
        return check  # An item of a checklist.
    raise unread_limit(link.tokens)


def _names_alternative(tokens: Tokens) -> bool:
    """ "Instead of `rg`" changes no ban, but "not in `src/`" and "not asked for" do."""
    return all(first["literal"] or first["verb"] == "use" for first in meaningful(tokens)[:1])


def _during(condition: Tokens, ban: Never) -> Actions:
    """The part of a ban that holds "when committing": its commands that make a commit."""
    words = [token for token in meaningful(condition) if token.text not in ("using", "running")]
    if not words or not all(token["act"] or token["literal"] for token in words):
        return ()
    acts = [act for token in words if (act := token["act"])]
    situation = (
        *(command for act in acts for command in tools().act[act].commands),
        *(token.text for token in words if token["literal"]),
        *(["git add"] if "commit" in acts else []),
    )
    return tuple(
        structs.replace(action, targets=targets)
        for action in ban.banned
        if (targets := tuple(each for each in action.targets if str(each).startswith(situation)))
    )


def refuse_partial(clause: Clause) -> None:
    """ "Don't run it again" and "never commit and push" ban less than their verbs say."""
    if clause.mood == "no" and any(token["absent"] for token in clause.body):
        raise UnclearError("says what the project lacks")
    if clause.body and clause.body[-1]["preposition"] == "for":
        raise unread_limit(clause.body[-1:])  # "Never use `a` for:" leads in to a list.
    if any(token.text in ("these", "following") for token in clause.body) and any(
        token["preposition"] == "in" and after["literal"] for token, after in pairwise(clause.body)
    ):
        raise UnclearError("names only some of the files there")
    uses = any(token["verb"] in ("use", "run") for token in clause.body)
    if limiting := [
        token
        for token in clause.body
        if token["filler"] == "limiting" or (uses and token["manner"] == "alone")
    ]:
        raise unread_limit(limiting)
    edits = any(token["verb"] == "edit" for token in clause.body)
    if edits and clause.body[-1].text == "here" and any(token["act"] for token in clause.body):
        raise unread_limit(clause.body[-1:])  # "Don't modify or commit changes here"
    needs_consent = clause.mood == "ask" or any(is_consent(link.tokens) for link in clause.links)
    for join, token in pairwise(clause.body):
        if (
            join["join"] == "and"
            and (token["act"] or token["verb"])
            and not token["channel"]
            and not needs_consent
        ):
            raise UnclearError("bans doing two things together")
