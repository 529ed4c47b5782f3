"""What a clause takes from the heading, lead-in or label before it."""

from collections.abc import Iterable

from msgspec import Struct, structs

from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import is_path
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, spell, tokenise, word
from grudgelab.rules.compiler.topics import Topic, narrow

_LONGEST_CLEAR_LABEL = 3


class Context(Struct, frozen=True):
    topic: Topic = Topic()
    lead: Clause | None = None
    """An unfinished clause, such as "Never run" or "Before pushing", for what follows."""
    label: Tokens = ()


def is_routine(link: Link) -> bool:
    """ "When working with Git" holds whenever a rule on Git could be broken."""
    words = [token for token in meaningful(link.tokens) if not token["preposition"]]
    is_usual = all(
        token["routine"] or token["verb"] in ("run", "use") or token["act"] == "push"
        for token in words
    )
    return (
        link.kind in ("if", "whenever", "place") and any(t["routine"] for t in words) and is_usual
    )


def is_unfinished(clause: Clause) -> bool:
    """Whether it has a mood or a condition but names nothing, as in "Never run these commands"."""
    if meaningful(clause.subject) or not (clause.mood or clause.links or _verbs(clause)):
        return False
    words = meaningful(clause.body)
    if len(clause.body) > 1 and not clause.body[-1]["literal"]:
        words = [t for t in words if t.text not in tools().families]  # "Forbidden Git operations"
    if (
        words[1:]
        and words[-2]["preposition"] == "in"
        and words[-1]["channel"]
        and any(t["filler"] == "placeholder" for t in clause.body)
    ):
        words = words[
            :-2
        ]  # "Never put the following in commit messages": the topic keeps the place.
    return all(map(_is_generic, words)) and clause.mood not in ("fine", "frozen", "barred")


def _is_generic(token: Token) -> bool:
    if token["act"] and tools().act[token.roles["act"]].broad:
        return not token.gloss
    return bool(
        token.roles.keys() & {"verb", "noun", "manner", "imperative", "descriptive"}
    ) and not (token["act"] or token["doing"] or token["construct"] or token.gloss)


def _verbs(clause: Clause) -> list[Token]:
    words = meaningful(clause.body)
    return [token for token in words if token["verb"] and token.text[-1] not in "sS"]


def _implied_verb(clause: Clause) -> list[Token]:
    """ "Banned phrases" are not to be said."""
    nouns = {token["noun"] for token in clause.body}
    return [word("say")] if "text" in nouns and clause.mood in BANS else []


def names_derived_files(label: Tokens) -> bool:
    """ "Generated files:" only says what the paths below it are."""
    return len(label) == 2 and bool(label[0]["derived"]) and label[1]["noun"] == "path"


def lists_mistakes(label: str) -> bool:
    """Under "Anti-patterns", "use `npm`" may be the mistake, but a ban is still a ban."""
    words = meaningful(tokenise(label))
    return any(token["narrowing"] for token in words) and all(
        t["narrowing"] in ("mistake", None) and t.roles for t in words
    )


def enter(context: Context, own: Clause) -> Context:
    """The context of whatever `own` introduces."""
    clause = complete(context, own)
    topic = narrow(context.topic, clause.tokens)
    doubtful = structs.replace(topic, doubt=spell(clause.tokens))
    if clause.tokens[0]["soft"] or any(token["soft"] == "hedge" for token in clause.tokens):
        topic = doubtful
    if is_unfinished(clause):
        kept = [
            token for token in meaningful(clause.body) if token["manner"] or token["imperative"]
        ]
        body = [*(_verbs(clause) or _implied_verb(clause)), *(kept if clause.mood in BANS else ())]
        if clause.mood in BANS and topic.doubt and lists_mistakes(topic.doubt):
            topic = structs.replace(topic, doubt=None)
        return Context(topic, structs.replace(clause, body=body), clause.tokens)
    if not own.mood and not own.body and own.links and all(map(is_routine, own.links)):
        return Context(topic, under(context.lead.links if context.lead else ()), clause.tokens)
    if _announces_steps(own):
        times = tuple(structs.replace(link, fronted=True) for link in clause.links)
        passing = [token for token in clause.body if token["manner"] == "passing"]
        return Context(
            topic, Clause(own.tokens, "start", "must", (), [word("run"), *passing], times)
        )
    if own.linked("if", "unless", "place", "whenever") or any(link.fronted for link in own.links):
        return Context(doubtful, None, clause.tokens)
    # A short label, as in "Lint: `make lint`", passes on the conditions above it.
    conditions = context.lead.links if context.lead else ()
    if conditions and len(meaningful(own.tokens)) > _LONGEST_CLEAR_LABEL:
        return Context(doubtful, None, clause.tokens)
    return Context(topic, under(conditions), clause.tokens)


def _announces_steps(clause: Clause) -> bool:
    """ "Before a PR, run these and fix what fails:" leaves what to run to the list below."""
    words = [*clause.subject, *clause.body]
    is_timed = clause.linked("before", "after", "finally") and not clause.linked("unless", "except")
    runs = any(token["verb"] == "run" or token["manner"] == "passing" for token in words)
    points = any(token["filler"] == "placeholder" for token in words)
    names = any(token["literal"] or token.gloss or token["soft"] for token in words)
    return bool(is_timed) and clause.mood in (None, "must") and runs and points and not names


def past_sentence(context: Context, clauses: list[Clause]) -> Context:
    """A label, or an opening such as "In migrations,", also covers the sentences that follow."""
    if not clauses:
        return context
    if has_label(clauses) and not clauses[0].linked("before", "after", "finally"):
        return enter(context, clauses[0])
    limits = [link for link in clauses[0].links if link.fronted and _names_part(link)]
    if limits and not _only_refers(clauses[0]):
        lead = context.lead or Clause((), "start")
        return structs.replace(context, lead=structs.replace(lead, links=(*lead.links, *limits)))
    return context


def _only_refers(clause: Clause) -> bool:
    """ "For the full Python guidelines, see ..." limits nothing after it."""
    return any(
        token["rubric"] and token.text.endswith("s") for token in clause.links[0].tokens[-2:]
    )


def has_label(clauses: list[Clause]) -> bool:
    if len(clauses) < 2 or clauses[1].opener != "colon":
        return False
    clause = clauses[0]
    words = meaningful(clause.body)
    orders = clause.mood or any(token["verb"] and not token["channel"] for token in words[:1])
    occasional = any(link.kind == "if" and not _names_part(link) for link in clause.links)
    return not orders and not occasional and len(words) <= _LONGEST_CLEAR_LABEL


def _names_part(link: Link) -> bool:
    """Of the project, or of its life. "If the hook fails, fix it" limits no later sentence."""
    return link.kind in ("place", "if", "whenever") and any(
        token.roles.keys() & {"area", "part", "narrowing"}
        or (token["files"] not in (None, "code") and link.kind == "place")
        or (token["files"] == "tests" and any(t["verb"] == "write" for t in link.tokens))
        or (token["literal"] and is_path(token.text) and link.kind == "place")
        for token in link.tokens
    )


def under(conditions: Iterable[Link]) -> Clause | None:
    """A lead that holds nothing but conditions."""
    links = tuple(conditions)
    return Clause((), "start", links=links) if links else None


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
