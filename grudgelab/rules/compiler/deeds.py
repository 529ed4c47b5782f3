"""Stage 4: a clause's body as deeds: who does what to which things, and where.

Every word must find a job here. One that does not may be a qualifier, so the clause is unclear.
"""

from collections.abc import Container, Iterator
from itertools import groupby, pairwise

from msgspec import Struct, field

from grudgelab.rules.compiler.clauses import UnclearError, is_filler, meaningful
from grudgelab.rules.compiler.jobs import job_named
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.tokens import Token, Tokens, spell

_THINGS = {"literal", "act", "activity", "files", "text", "construct", "channel", "branch", "part"}


class Thing(Struct, frozen=True):
    token: Token
    noun: str | None = None
    """What a noun beside it calls it: path, code, module, text, command, flag, branch or tool."""
    preposition: str | None = None


class Deed(Struct):
    verb: str | None = None
    objects: list[Thing] = field(default_factory=list)
    places: list[Thing] = field(default_factory=list)
    manner: set[str] = field(default_factory=set)
    has_object: bool = False
    """Also one that names nothing to look for, as in "commit secrets"."""


def unread(tokens: Tokens) -> UnclearError:
    words = spell(tokens)
    return UnclearError(f'cannot check "{words if len(words) <= 60 else words[:57] + "..."}"')


def unread_limit(tokens: Tokens) -> UnclearError:
    return UnclearError(f"{unread(tokens)}, which limits the rule")


def read_deeds(tokens: Tokens, *, spare: Container[str | None] = ()) -> list[Deed]:
    """An unknown name after a join in `spare` is left out: the rest of its list still holds."""
    deeds: list[Deed] = []
    for join, item in _items(tokens):
        try:
            _add_item(deeds, item)
        except UnclearError:
            if not (join in spare and _is_plain_name(item)):
                raise
    # In "edit or delete `x` on main", the verbs share the object and the objects share the place.
    for later, earlier in pairwise(reversed(deeds)):
        if earlier.objects or not earlier.has_object:
            earlier.objects = earlier.objects or later.objects
            earlier.places = earlier.places or later.places
        earlier.manner |= later.manner
    return deeds


def _items(tokens: Tokens) -> Iterator[tuple[str | None, Tokens]]:
    join = None
    for is_join, group in groupby(tokens, lambda token: bool(token["join"])):
        run = list(group)
        if is_join:
            join = run[-1]["join"]
        elif meaningful(run) or any(token.gloss for token in run):
            yield join, run


def _is_plain_name(item: Tokens) -> bool:
    """A few words with nothing that could qualify the items before them."""
    qualifying = {"preposition", "literal", "manner", "narrowing", "soft", "mood", "consent"}
    return len(item) <= 3 and not any(
        token.roles.keys() & qualifying or token.text.removesuffix("-only").endswith("ly")
        for token in item
    )


def _add_item(deeds: list[Deed], item: Tokens) -> None:
    manner = {token.roles["manner"] for token in item if token["manner"]}
    words = [token for token in item if not _is_silent(token)]
    last = deeds[-1] if deeds else Deed()
    verb = _verb(words, last)
    things = list(_things(words[1:] if verb else words, last.places[-1:] if not verb else []))
    starts_anew = bool(things) and things[0].token["act"] and not things[0].preposition
    if verb or not deeds or (starts_anew and last.verb not in ("run", "use")):
        last = Deed(verb, has_object=len(words) > 1)
        deeds.append(last)
    last.manner |= manner
    for thing in things:
        (last.places if thing.preposition else last.objects).append(thing)


def _is_silent(token: Token) -> bool:
    if token.gloss or token["act"]:
        return False
    return is_filler(token) or token["manner"] not in (None, "exclusive")


def _verb(words: Tokens, last: Deed) -> str | None:
    """ "Commit `.env`" and "cat `x`" start with a verb; "commit to main" does not."""
    if not words or not words[0]["verb"]:
        return None
    first, has_object = words[0], len(words) > 1 and not words[1]["preposition"]
    is_thing = first["act"] or first["literal"] or first["channel"]
    if (is_thing and not has_object) or (first["channel"] and last.places):
        return None
    return first["verb"]


def _things(words: Tokens, last_place: list[Thing]) -> Iterator[Thing]:
    preposition = last_place[0].preposition if last_place else None
    group: list[Token] = []
    for token in words:
        if token["preposition"] or token["manner"] == "exclusive":
            yield from _name(group, preposition)
            preposition, group = token["preposition"] or "for", []
        else:
            group.append(token)
    yield from _name(group, preposition)


def _name(group: Tokens, preposition: str | None) -> Iterator[Thing]:
    """The one thing that a run of words such as "`console.log` statements" names."""
    if not group:
        return
    if preposition in ("for", "to") and (job := job_named(group)):
        yield Thing(job, "purpose", preposition)
        return
    if not preposition and _is_named_by_gloss(group):
        yield from (Thing(name, group[-1]["noun"]) for name in group[-1].gloss)
        return
    if len(group) == 2 and group[0]["text"] and group[1]["literal"]:
        group = group[:1]  # In 'an em dash "—"', the quote only shows one.
    things = [token for token in group if token["literal"]] or [
        token for token in group if token.roles.keys() & _THINGS
    ]
    nouns = [_noun(token) for token in group if token not in things[:1]]
    if things and all(nouns):
        yield Thing(things[0], nouns[-1] if nouns else None, preposition)
    elif things or preposition or set(nouns) not in ({"command"}, {"path"}):
        raise unread(group)


def _is_named_by_gloss(group: Tokens) -> bool:
    """ "Secret files (`.env`)", "commands like `rm -rf`", "the server (`npm start`)"."""
    last = group[-1]
    if not last.gloss or last.roles.keys() & _THINGS or len(group) > 3:
        return False
    if any(token["narrowing"] or (token["literal"] and token.text != "git") for token in group):
        return False
    commands = all(name.text.partition(" ")[0] in tools().programs for name in last.gloss)
    return last["noun"] in ("path", "command", "text") or (
        commands and last["noun"] is None and " " in last.gloss[0].text
    )


def _noun(token: Token) -> str | None:
    return "code" if token["channel"] in ("comments", "code") else token["noun"]
