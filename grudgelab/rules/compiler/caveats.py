"""Later clauses that limit an earlier check: a hedge, an exception or a word on asking."""

import re

from grudgelab.predicates.syntax import Never, Verb
from grudgelab.rules.compiler.checks import Check, banned_targets
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.context import is_unfinished
from grudgelab.rules.compiler.errors import unread
from grudgelab.rules.compiler.exceptions import escape_hatch, exempting, is_consent, with_escape
from grudgelab.rules.compiler.limits import needing_permission
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.sentences import is_instruction
from grudgelab.rules.model import Kind


def is_caveat(clause: Clause) -> bool:
    if (clause.mood in BANS and meaningful(clause.body)) or clause.tokens[0]["aside"] == "example":
        return False
    is_remedy = any(token["manner"] == "instead" for token in clause.tokens[:1])
    if clause.mood == "fine" or (
        any(t["soft"] == "hedge" for t in clause.tokens) and not is_remedy
    ):
        return True
    if clause.tokens[0]["soft"] or escape_hatch(clause.tokens):
        return True
    if clause.mood == "only" and (is_unfinished(clause) or not is_instruction(clause)):
        return True
    asks = clause.mood == "ask" and not clause.linked("before")
    own = [
        link
        for link in clause.linked("unless", "except")
        if not link.fronted or (not clause.body and link is clause.links[0])
    ]
    dangling = not clause.body and clause.opener == "break" and clause.linked("without", "until")
    return asks or bool(own or dangling)


def is_about_another(clause: Clause, checks: list[Check]) -> bool:
    """ "Use `tsc` if needed" hedges the remedy, and leaves a ban on `npm run build` whole."""
    named = [token.text for token in clause.body if token["literal"] == "code"]
    if not checks or escape_hatch(clause.tokens) or not (offers_remedy(clause) or _orders(clause)):
        return False
    if not named and not _orders(clause):
        return False
    named = named or [token.text for token in meaningful(clause.body)[1:] if token["literal"]]
    stated = " ".join(str(check.predicate).partition(", instead")[0] for check in checks)
    return not any(word in stated for name in named for word in re.findall(r"\w{3,}", name)[:2])


def allows_at_times(clause: Clause, checks: list[Check]) -> bool:
    """ "Use `a` over `b`; go to `b` only when that fails"."""
    named = {token.text for token in clause.body if token["literal"]}
    is_occasional = clause.mood == "only" and bool(clause.linked("if"))
    return is_occasional and not named.isdisjoint(banned_targets(checks))


def _orders(clause: Clause) -> bool:
    """ "Add type hints where possible" is a hedged rule of its own. "Use it sparingly" is not."""
    words = meaningful(clause.body)
    if clause.mood not in (None, "must", "prefer") or clause.subject or len(words) < 2:
        return False
    hedges = [token for token in clause.tokens if token["soft"]]
    is_own = all(token["soft"] == "hedge" and " " in token.text for token in hedges)
    points_back = any(t["pronoun"] or t["verdict"] or t["skipping"] for t in clause.tokens)
    is_order = clause.mood or words[0]["verb"] or words[0]["imperative"]
    return bool(hedges and is_own and is_order) and not points_back and not clause.linked("if")


def offers_remedy(clause: Clause) -> bool:
    words = meaningful(clause.body)
    if clause.mood in ("must", "only") and not clause.links and len(words) == 1:
        return bool(words[0]["literal"])
    return clause.mood == "prefer" or any(token["verb"] in ("use", "run") for token in words[:2])


def speaks_of_asking(clause: Clause) -> bool:
    """ "Do not push. Wait until I ask." A ban on something else says nothing of the earlier one."""
    if clause.mood in BANS and not all(token["consent"] for token in meaningful(clause.body)):
        return False
    return any(token["consent"] == "asked" for token in clause.tokens)


def on_request(check: Check) -> Check:
    ban = check.predicate
    runs = isinstance(ban, Never) and all(action.verb is Verb.RUN for action in ban.banned)
    return (
        needing_permission(check)
        if runs and check.kind not in (Kind.COMMIT_FORMAT, Kind.NAMING)
        else check
    )


def amended(check: Check, caveat: Clause) -> Check:
    ban = check.predicate
    if isinstance(ban, Never):
        if hatch := escape_hatch(caveat.tokens):
            return Check(check.kind, with_escape(ban, hatch))
        if caveat.mood == "ask" or _lets_user_decide(caveat):
            return needing_permission(check)
        if caveat.mood == "fine" and not caveat.links:
            if all(token.text.startswith("--") for token in meaningful(caveat.body)):
                return check
            return Check(check.kind, exempting(ban, caveat.body))
    raise unread(caveat.tokens)


def _lets_user_decide(caveat: Clause) -> bool:
    return is_consent([t for t in caveat.tokens if not (t["soft"] or t["link"] or t["mark"])])
