"""Stage 3: tokens as sentences, and sentences as clauses with a mood, a body and linked parts."""

from itertools import pairwise

from msgspec import Struct, structs

from grudgelab.rules.compiler.brackets import lift_brackets, lift_examples
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.splitting import end_of_fronted, split_clauses
from grudgelab.rules.compiler.tokens import Tokens
from grudgelab.rules.compiler.voice import Parts, as_order, without_passive


class Link(Struct, frozen=True):
    kind: str
    tokens: Tokens
    fronted: bool = False
    """It stands before the clause, or in a lead-in, and so may cover several clauses."""


class Clause(Struct, frozen=True):
    """ "Never | run `x` | unless asked" has a mood, a body and one link."""

    tokens: Tokens
    opener: str
    """What set it off from the clause before: start, colon, break, join or bracket."""
    mood: str | None = None
    subject: Tokens = ()
    body: Tokens = ()
    links: tuple[Link, ...] = ()

    def linked(self, *kinds: str) -> list[Link]:
        return [link for link in self.links if link.kind in kinds]


def read_clauses(sentence: Tokens) -> list[Clause]:
    tokens, brackets = lift_brackets(sentence)
    clauses = [_parse(lift_examples(part), opener) for opener, part in split_clauses(tokens)]
    for bracket in brackets:
        parts = [bracket] if bracket[0]["soft"] else [part for _, part in split_clauses(bracket)]
        clauses += [_parse(part, "bracket") for part in parts]
    return clauses


def _parse(tokens: Tokens, opener: str) -> Clause:
    links: list[Link] = []
    rest = tokens
    while rest and (rest[0]["link"] or (rest[0]["preposition"] and not rest[0]["verb"])):
        end = end_of_fronted(rest)
        lead, fronted = _cut_links(rest[:end])
        links += [Link("place", lead, fronted=True)] if lead else []
        links += [structs.replace(link, fronted=True) for link in fronted]
        rest = rest[end:]
    main, trailing = _cut_links(rest)
    mood, subject, body = _find_mood(main)
    return Clause(tokens, opener, mood, subject, body, (*links, *trailing))


def _cut_links(tokens: Tokens) -> tuple[Tokens, list[Link]]:
    cuts = [index for index, token in enumerate(tokens) if token["link"]]
    links = [
        Link(tokens[start].roles["link"], tokens[start + 1 : end])
        for start, end in pairwise([*cuts, len(tokens)])
        # A bare "every time" only insists.
        if tokens[start]["link"] != "whenever" or meaningful(tokens[start + 1 : end])
    ]
    return tokens[: cuts[0]] if cuts else tokens, links


def _find_mood(tokens: Tokens) -> Parts:
    """The mood, what stands before it and what follows, with a passive turned active."""
    marked = [i for i, token in enumerate(tokens) if token["mood"] or token["verdict"]]
    if not marked:
        return None, (), tokens
    moods = [tokens[i]["mood"] or tokens[i].roles["verdict"] for i in marked]
    subject = tokens[: marked[0]]
    body = [token for i, token in enumerate(tokens) if i > marked[0] and i not in marked]
    # "Must never" and "always prefer" mean their second word; other pairs are left unread.
    telling = set(moods) - {"must"} or {"must"}
    if len(telling) > 1 or (
        marked[-1] - marked[0] > len(marked) and not telling <= {"only", "must"}
    ):
        return moods[0], subject, tokens[marked[0] + 1 :]
    (mood,) = telling
    if moods[0] in BANS and "must" in moods:
        return None, (), tokens  # "Don't need to" and "not always" ban nothing.
    negated = moods[0] != "must" and tokens[marked[0]].text[0].isalpha()
    if negated and any(tokens[i]["ceasing"] for i in marked[1:]):
        return None, (), tokens  # Nor does "don't stop using".
    if mood == "only":
        return mood, (), without_passive([*subject, *body])
    if tokens[marked[0]]["verdict"]:
        return mood, (), [*subject, *body]
    if tokens[marked[0]].text == "cannot" and any(t["filler"] == "placeholder" for t in subject):
        return None, (), tokens  # "Actions cannot use `a`" is about a part of the product.
    if not meaningful(subject):
        return mood, (), body
    if not meaningful(body) and tokens[marked[0]].text.isupper():
        return mood, (), subject
    return as_order(mood, subject, body)
