"""Stage 3: tokens as sentences, and sentences as clauses with a mood, a body and linked parts."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from msgspec import Struct, structs

from grudgelab.rules.compiler.errors import UnclearError
from grudgelab.rules.compiler.tokens import Token, Tokens, spell, word

BANS = ("ban", "no")
_IDLE = frozenset({"filler", "join"})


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


def unread(tokens: Tokens) -> UnclearError:
    words = spell(tokens)
    return UnclearError(f'cannot check "{words if len(words) <= 60 else words[:57] + "..."}"')


def unread_limit(tokens: Tokens) -> UnclearError:
    return UnclearError(f"{unread(tokens)}, which limits the rule")


def is_filler(token: Token) -> bool:
    return "filler" in token.roles


def meaningful(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if _IDLE.isdisjoint(token.roles)]


def split_sentences(tokens: Tokens) -> Iterator[Tokens]:
    start = depth = 0
    for index, token in enumerate(tokens):
        depth = max(0, depth + (token["mark"] == "open") - (token["mark"] == "close"))
        if depth:
            continue
        if token["mark"] == "stop":
            if index > start:
                yield tokens[start:index]
            start = index + 1
        elif index > start and _lacks_full_stop(
            tokens[index - 1], token, tokens[index + 1 : index + 2]
        ):
            yield tokens[start:index]
            start = index
    if start < len(tokens):
        yield tokens[start:]


def _lacks_full_stop(previous: Token, token: Token, following: Tokens) -> bool:
    """Rules on lines of their own often have no full stop, but do have a capital letter."""
    if previous["literal"] == "quote" and previous.text.endswith((".", "!", "?")):
        goes_on = token.roles.keys() & {"literal", "link", "preposition", "join"}
        return token.text[0].isupper() and not token.text[1:].isupper() and not goes_on
    return (
        (bool(token["mood"]) or token["verb"] in ("use", "run"))
        and token.text[0].isupper()
        and token.text[1:].islower()
        and not previous.roles.keys() & {"mark", "join", "link", "mood", "filler"}
        and any(after["literal"] or after.text.islower() for after in following)
    )


def read_clauses(sentence: Tokens) -> list[Clause]:
    tokens, brackets = _lift_brackets(sentence)
    clauses = [_parse(_lift_examples(part), opener) for opener, part in _split(tokens)]
    for bracket in brackets:
        parts = [bracket] if bracket[0]["soft"] else [part for _, part in _split(bracket)]
        clauses += [_parse(part, "bracket") for part in parts]
    return clauses


def _lift_examples(tokens: Tokens) -> Tokens:
    """ "Commands such as `a` or `b`" reads as "commands (`a`, `b`)"."""
    start = next((i for i, token in enumerate(tokens) if token["aside"] == "example"), 0)
    head = list(tokens[: start - 1] if start and tokens[start - 1]["join"] else tokens[:start])
    examples = list(
        takewhile(lambda t: t["literal"] or t["join"] or is_filler(t), tokens[start + 1 :])
    )
    names = tuple(token for token in examples if token["literal"])
    if not head or not names:
        return tokens
    return [
        *head[:-1],
        structs.replace(head[-1], gloss=names),
        *tokens[start + 1 + len(examples) :],
    ]


def _lift_brackets(sentence: Tokens) -> tuple[list[Token], list[Tokens]]:
    """Brackets hold a qualifier, which stays; names for the last word; or a remark, set aside."""
    outside: list[Token] = []
    remarks: list[Tokens] = []
    inside: list[Token] = []
    depth = 0
    closed = [*sentence, Token(")", 0, {"mark": "close"})]
    for token, following in zip(closed, [*closed[1:], closed[-1]], strict=True):
        if token["mark"] not in ("open", "close"):
            (inside if depth else outside).append(token)
            continue
        depth = max(0, depth + (1 if token["mark"] == "open" else -1))
        if depth or not inside:
            continue
        if (
            outside
            and not inside[0]["join"]
            and all(
                each["literal"] or each["aside"] or each.text == "." for each in meaningful(inside)
            )
        ):
            names = tuple(each for each in inside if each["literal"])
            # In "the binaries directly (`tsc`)", the names are those of the binaries.
            at = -2 if outside[-1]["manner"] in ("direct", "unprompted") and outside[1:] else -1
            outside[at] = structs.replace(outside[at], gloss=names)
        elif all(
            each["area"] or each["files"] not in (None, "code", "tests")
            for each in meaningful(inside)
        ) and meaningful(inside):
            outside += [word("in"), *inside]
        elif (
            inside[0]["link"] in ("if", "after")
            and following["join"]
            and outside[1:]
            and outside[-1]["literal"]
        ):
            outside.pop()  # In "`a`, `b` (once it exists) and `c`", only `b` is in doubt.
        elif _qualifies(inside):
            outside += inside
        else:
            remarks.append(inside)
        inside = []
    return outside, remarks


def _qualifies(tokens: Tokens) -> bool:
    first = tokens[0]
    return bool(
        first["link"]
        or first["preposition"]
        or first["join"] == "or"
        or "only" in (first["mood"], tokens[-1]["mood"])
    )


def _split(tokens: Tokens) -> Iterator[tuple[str, Tokens]]:
    """Cut at punctuation and where a new instruction starts. Reasons are dropped."""
    part: list[Token] = []
    opener, aside = "start", None
    for index, token in enumerate(tokens):
        rest = tokens[index + 1 :]
        if token["mark"] and part and rest and _continues(token, rest):
            continue
        shows_how = token["aside"] == "example" and not any(each["mood"] in BANS for each in part)
        restarts = shows_how and any(each["verb"] == "use" for each in rest[:1])
        mark = "break" if restarts or _ends_reason(part, token, rest) else token["mark"]
        if mark or (token["join"] and _starts_clause(part, token, rest)):
            if part:
                yield opener, part
            part, opener, aside = [], mark or "join", None
        elif starting := _aside_starting(token, () if aside else part, rest):
            aside = starting
        elif (
            not aside
            or token["link"] in ("unless", "except", "without", "until")
            or (aside == "reason" and _hedges(token))
        ):
            part.append(token)
            aside = None
    if part:
        yield opener, part


def _ends_reason(part: Tokens, comma: Token, rest: Tokens) -> bool:
    """In "this is a pnpm project, do not use npm", the comma stands for a dash."""
    if comma["join"] != "comma" or not part or not rest or part[0]["preposition"]:
        return False
    if any(token.roles.keys() & {"link", "mood", "verdict", "aside"} for token in part):
        return False
    opening = part[0].text.lower().split()[0]
    states = opening in ("this", "we", "we're") or any(token["finite"] for token in part[1:])
    return states and (rest[0]["mood"] in ("ban", "must") or rest[0].text in ("use", "run"))


def _aside_starting(token: Token, part: Tokens, rest: Tokens) -> str | None:
    if part and part[-1]["join"] == "comma" and token["pronoun"]:
        return "reason"
    if token["aside"] == "example":  # "E.g., use `a` instead of `b`" is no rule of its own.
        shows_use = any(each["verb"] == "use" for each in meaningful(rest)[:1])
        return "example" if shows_use and any(each["mood"] in BANS for each in part) else None
    return token["aside"]


def _hedges(token: Token) -> bool:
    return token["soft"] == "hedge" or token["verdict"] == "fine"


def _continues(mark: Token, rest: Tokens) -> bool:
    """ "Never push - unless asked" is one clause."""
    if rest[0]["link"] in ("unless", "until", "except", "rather", "without"):
        return True
    alone = not any(token["join"] or token["mood"] or token["verb"] for token in rest)
    return mark["mark"] == "break" and alone and _qualifies(rest)


def _starts_clause(part: Tokens, join: Token, rest: Tokens) -> bool:
    words = meaningful(rest)
    if not words or not part or _is_only_fronted(part):
        return False
    first = words[0]
    if first["mood"] or first["manner"] == "instead" or join["join"] == "but":
        return first["link"] is None
    if _is_next_contrast(part, join, rest) or _ends_contrast(part, join, rest):
        return True
    judged = any(token["verdict"] in ("ban", "barred", "frozen") for token in part)
    if join["join"] != "comma" or not (judged or any(token["mood"] in BANS for token in part)):
        return False
    if _is_statement(rest) or (judged and _is_verb(first) and not first["preposition"]):
        return True
    # After a ban, ", use X" is the remedy, but ", push or merge" goes on with the list.
    listed = any(a["join"] in ("or", "and") and _is_verb(b) for a, b in pairwise(rest))
    listed |= len(rest) > 1 and bool(rest[1]["join"]) and bool(first["act"])
    return _is_verb(first) and not first["literal"] and not first["channel"] and not listed


def _is_next_contrast(part: Tokens, join: Token, rest: Tokens) -> bool:
    """ "`a` not `b`, `c` not `d`" makes two choices."""
    words = meaningful(rest)
    follows = any(token["link"] == "rather" for token in part[1:])
    return follows and bool(words[0]["literal"]) and any(t["link"] == "rather" for t in words[1:2])


def _ends_contrast(part: Tokens, join: Token, rest: Tokens) -> bool:
    """In "`a` over `b`, page objects for finders", another rule starts."""
    if not any(token["link"] == "rather" for token in part) or not part[-1]["literal"]:
        return False
    first = meaningful(rest)[0]
    is_item = first.roles.keys() & {
        "literal",
        "construct",
        "text",
        "link",
        "preposition",
        "limiting",
    }
    return join["join"] != "or" and not is_item and (len(rest) > 3 or _is_verb(first))


def _is_statement(tokens: Tokens) -> bool:
    """ "The sandbox has no network" gives a reason, and is no item of a list."""
    limiting = {"literal", "link", "preposition", "join", "mark", "act", "verb"}
    subject = takewhile(lambda token: not token.roles.keys() & limiting, tokens[:4])
    if any(token["finite"] for token in list(subject)[1:]):
        return True
    # So do several words that name nothing and limit nothing, whatever their verb.
    idle = {"filler", "pronoun", "consent", "noun", "shape"}
    return len(tokens) > 3 and all(idle.issuperset(token.roles) for token in tokens)


def _is_verb(token: Token) -> bool:
    return bool(token["verb"] or token["act"] or token["imperative"])


def _is_only_fronted(part: Tokens) -> bool:
    return bool(part[0]["link"] or part[0]["preposition"]) and _end_of_fronted(part) == len(part)


def _end_of_fronted(tokens: Tokens) -> int:
    """Where "Before committing or pushing," gives way to the instruction."""
    for index, (previous, token) in enumerate(pairwise(tokens), 1):
        after_comma = previous["join"] == "comma"
        listed = token["join"] or token["link"] or token.text.endswith("ing")
        if token["mood"] or (after_comma and not listed):
            return index
        if token.text.lower() in ("run", "use") and meaningful(tokens[1:index]):
            return index
    return len(tokens)


def _parse(tokens: Tokens, opener: str) -> Clause:
    links: list[Link] = []
    rest = tokens
    while rest and (rest[0]["link"] or (rest[0]["preposition"] and not rest[0]["verb"])):
        end = _end_of_fronted(rest)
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
    ]
    return tokens[: cuts[0]] if cuts else tokens, links


def _find_mood(tokens: Tokens) -> tuple[str | None, Tokens, Tokens]:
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
    if tokens[marked[0]]["verdict"] or mood == "only":
        return mood, (), [*subject, *body]
    if not meaningful(subject):
        return mood, (), body
    if not meaningful(body) and tokens[marked[0]].text.isupper():
        return mood, (), subject
    if len(body) > 1 and body[0]["manner"] == "be" and body[1]["verb"]:
        verb = structs.replace(body[1], text="be " + body[1].text)
        return mood, (), [verb, *subject, *body[2:]]
    return mood, subject, body
