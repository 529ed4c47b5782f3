"""Stage 4: a clause's body as deeds: who does what to which things, and where.

A word that could limit a rule must find a job here. If it finds none, its item of the list is left
out, together with the items that it may cover. If no item is left, the clause is unclear.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec import Struct, field, structs

from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.roles import is_filler, meaningful
from grudgelab.rules.compiler.things import Thing, things_named
from grudgelab.rules.compiler.tokens import Token, Tokens

_UNKNOWN = "unknown"
_LONGEST_NAME = 3


class Deed(Struct):
    verb: str | None = None
    objects: list[Thing] = field(default_factory=list)
    places: list[Thing] = field(default_factory=list)
    manner: set[str] = field(default_factory=set)
    has_object: bool = False
    """Also one that names nothing to look for, as in "commit secrets"."""
    of_files: bool = False
    """Its object is just "files"."""


def read_deeds(
    tokens: Tokens, faults: list[UnclearError] | None = None, *, verb_first: bool = False
) -> list[Deed]:
    """Given `faults`, an unclear item goes there if the rest of its list holds without it.

    With `verb_first`, an unknown first word is a verb, and its objects are left out with it.
    """
    deeds: list[Deed] = []
    for item in _items(tokens):
        try:
            _add_item(deeds, item)
        except UnclearError as fault:
            if faults is None:
                raise
            faults.append(fault)
            if places := _shared_places(deeds, item):
                deeds[-1].places += places
            elif shared := _shared_object(deeds, item):
                deeds.append(Deed(_UNKNOWN, shared, has_object=True))
            else:
                _leave_out(deeds, item, verb_first)
    # In "edit or delete `x` on main", the verbs share the object and the objects share the place.
    for later, earlier in pairwise(reversed(deeds)):
        if (earlier.objects and later.objects) or not earlier.has_object:
            earlier.objects = earlier.objects or later.objects
            earlier.places = earlier.places or later.places
        earlier.manner |= later.manner
    deeds = [deed for deed in deeds if deed.verb != _UNKNOWN]
    if faults and not any(deed.objects or deed.places for deed in deeds):
        raise faults[0]
    return deeds


def _items(tokens: Tokens) -> Iterator[Tokens]:
    for is_join, group in groupby(tokens, lambda token: bool(token["join"])):
        run = list(group)
        if not is_join and (meaningful(run) or any(token.gloss for token in run)):
            yield run


def _shared_places(deeds: list[Deed], item: Tokens) -> list[Thing]:
    """In "no emoji or other symbols in commits", the last item gives its place to the others."""
    words = [token for token in item if not _is_silent(token)]
    at = next((index for index, token in enumerate(words) if token["preposition"] == "in"), 0)
    name = [token for token in words[:at] if token.text != "other"]
    has_verb = any(token.roles.keys() & {"verb", "imperative", "act"} for token in name[:1])
    if not (name and deeds and deeds[-1].objects) or deeds[-1].places or has_verb:
        return []
    if any(map(_may_qualify_others, name)):
        return []
    try:
        return list(_things(words[at:], []))
    except UnclearError:
        return []


def _shared_object(deeds: list[Deed], item: Tokens) -> list[Thing]:
    """In "read or log `.env`", a verb that we lack still gives its object to the one before."""
    words = [token for token in item if not _is_silent(token)]
    if not deeds or not deeds[-1].verb or deeds[-1].has_object or not words[1:]:
        return []
    if words[0].roles.keys() - {"imperative"}:
        return []
    try:
        things = list(_things(words[1:], []))
    except UnclearError:
        return []
    return things if all(each.token["literal"] and not each.preposition for each in things) else []


def _leave_out(deeds: list[Deed], item: Tokens, verb_first: bool) -> None:
    words = [t for t in item if not _is_silent(t) and t.text not in ("other", "similar")] or item
    verb = _verb(words, deeds[-1] if deeds else Deed())
    own_verb = bool(verb or words[0]["imperative"] or words[0]["act"])
    rest = words[1:] if verb or words[0]["limiting"] else words
    qualified = any(map(_may_qualify_others, rest))
    if (
        deeds
        and (len(item) > _LONGEST_NAME or verb == "pipe")
        and item[0].text not in ("other", "any")
    ):  # "Never use `head`, or pipe the output of tests"
        deeds[-1].objects = [
            each for each in deeds[-1].objects if each.token.text not in tools().general
        ]
    if deeds and len(words) > 1 and _may_take_object(deeds[-1]):
        deeds[-1] = Deed(_UNKNOWN, has_object=True)  # "Never commit or publish real numbers"
    if deeds and qualified and not (own_verb and deeds[-1].has_object):
        last = deeds[-1]
        # Its qualifier may cover the whole list, back to an item that has a place of its own.
        while deeds and not deeds[-1].places and (deeds[-1] is last or not deeds[-1].verb):
            deeds.pop()
        if not last.places:
            deeds.append(Deed(_UNKNOWN, has_object=True))
            return
    if verb and not qualified:
        deeds.append(Deed(verb, has_object=True))
    elif own_verb or qualified or not (deeds or (_is_bare_name(words) and not verb_first)):
        deeds.append(Deed(_UNKNOWN, has_object=True))


def _may_take_object(deed: Deed) -> bool:
    if deed.verb or deed.places or len(deed.objects) != 1:
        return False
    return deed.objects[0].token.text.lower() in ("commit", "push", "stage")


def _is_bare_name(words: Tokens) -> bool:
    """ "Secrets" or "magic numbers", where "mix `a`" would start with a verb that we lack."""
    return len(words) <= _LONGEST_NAME and not any(token["literal"] for token in words)


def _may_qualify_others(token: Token) -> bool:
    qualifying = {"preposition", "narrowing", "soft", "mood", "consent", "limiting", "finite"}
    is_adverb = token.text.removesuffix("-only").endswith("ly") and not token["literal"]
    return bool(token.roles.keys() & qualifying) or is_adverb


def _add_item(deeds: list[Deed], item: Tokens) -> None:
    manner = {token.roles["manner"] for token in item if token["manner"]}
    words = [token for at, token in enumerate(item) if not _is_silent(token) or _limits(item, at)]
    last = deeds[-1] if deeds else Deed()
    verb = _verb(words, last)
    if verb != "read" and any(a["secret"] and b["preposition"] for a, b in pairwise(words)):
        raise unread(words)  # To keep secrets out of a file is not to protect the file.
    is_new = verb or (words and words[0]["act"] and not words[0]["channel"])
    things = list(_things(words[1:] if verb else words, [] if is_new else last.places[-1:]))
    if verb == "pipe" and not any(thing.preposition for thing in things):
        raise unread(item)
    if not verb and last.verb == _UNKNOWN and not (things and _is_own_act(things[0].token)):
        raise unread(item)
    starts_anew = bool(things) and things[0].token["act"] and not things[0].preposition
    if verb or not deeds or (starts_anew and last.verb not in ("run", "use")):
        of_files = [token.text.lower() for token in words[1:]] in (["file"], ["files"])
        last = Deed(verb, has_object=len(words) > 1, of_files=of_files)
        deeds.append(last)
    elif things and things[0].preposition and words[0]["noun"] and last.objects and not last.places:
        last = Deed(last.verb, has_object=True)  # "`a` or scripts under `b`"
        deeds.append(last)
    last.manner |= manner
    if [each.noun for each in last.objects[-1:]] == ["text"]:  # 'The words "a" or "b"'
        things = [structs.replace(each, noun=each.noun or "text") for each in things]
    for thing in things:
        (last.places if thing.preposition else last.objects).append(thing)


def _is_own_act(token: Token) -> bool:
    """In "expose keys in logs or commits", the last word is one more place."""
    return (
        bool(token["act"])
        and not token["literal"]
        and not (token["channel"] and token.text[-1] == "s")
    )


def _limits(item: Tokens, at: int) -> bool:
    """Filler elsewhere, but not in "comments that restate the code" or "inside an action"."""
    token, before = item[at], meaningful(item[:at])[-1:]
    if token.text == "that":
        return 0 < at < len(item) - 1
    is_noun = token["filler"] == "placeholder" and not token["pronoun"] and token.text[:2] != "th"
    return (
        is_noun
        and token.text not in ("following", "below")
        and any(t["preposition"] == "in" for t in before)
    )


def _is_silent(token: Token) -> bool:
    if token.gloss or token["act"] or token["construct"]:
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
        is_boundary = token["preposition"] or token["manner"] == "exclusive"
        # A purpose runs to the end: "to get the name of a file in tests" names no place.
        if is_boundary and not (group and preposition == "to" and _is_infinitive(group)):
            yield from things_named(group, preposition)
            preposition, group = token["preposition"] or "for", []
        else:
            group.append(token)
    yield from things_named(group, preposition)


def _is_infinitive(group: Tokens) -> bool:
    return bool(group[0]["verb"] or group[0]["imperative"]) and not group[0]["channel"]
