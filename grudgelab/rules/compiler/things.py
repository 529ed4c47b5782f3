"""The thing that a run of words names: "the raw `console.log` calls", "secret files (`.env`)"."""

import re
from collections.abc import Iterator

from msgspec import Struct

from grudgelab.rules.compiler.errors import unread
from grudgelab.rules.compiler.jobs import job_named, unknown_purpose
from grudgelab.rules.compiler.knowledge import constructs, identifiers, languages, libraries, tools
from grudgelab.rules.compiler.tokens import Token, Tokens

_NAMING = {
    "literal",
    "act",
    "activity",
    "files",
    "text",
    "construct",
    "channel",
    "branch",
    "part",
    "area",
}
_MOST_TRAILING_WORDS = 2
_LONGEST_GLOSSED_NAME = 4


class Thing(Struct, frozen=True):
    token: Token
    noun: str | None = None
    """What a noun beside it calls it: path, code, module, text, command, flag, branch or tool."""
    preposition: str | None = None
    existing: bool = False
    """Only those of its kind that were there before."""


def things_named(group: Tokens, preposition: str | None) -> Iterator[Thing]:
    if not group:
        return
    if preposition in ("for", "to", "with") and (job := job_named(group)):
        yield Thing(job, "purpose", preposition)
        return
    if (
        preposition in ("in", "for", "on")
        and group[-1]["area"]
        and all(map(_describes, group[:-1]))
    ):
        yield Thing(group[-1], "area", "in")
        return
    if (
        preposition in ("in", "on", "to")
        and group[-1]["anywhere"]
        and all(
            token["anywhere"] or (_describes(token) and group[-1].text == "projects")
            for token in group
        )
    ):
        return
    existing = any(token["age"] for token in group)
    group = [token for token in group if not token["age"]] or group
    if _is_named_by_gloss(group, preposition):
        yield from (
            Thing(name, group[-1]["noun"], preposition, existing) for name in group[-1].gloss
        )
    elif preposition and len(group) == 1 and group[0]["channel"]:
        yield Thing(group[0], None, preposition)
    elif thing := _one_thing(group):
        yield Thing(thing.token, thing.noun, preposition, existing)
    elif preposition == "in" and (area := _named_area(group)):
        yield Thing(area, "area", "in")
    elif _states_purpose(group, preposition):
        yield Thing(unknown_purpose(group), "purpose", preposition)
    elif preposition or not _is_class_of_things(group):
        raise unread(group)
    elif existing:
        yield Thing(Token("files", 0, {"files": "any"}), "path", existing=True)


def _named_area(group: Tokens) -> Token | None:
    """ "Webview code" and "integration tests" are the files whose path holds that word."""
    *names, kind = group
    if len(names) != 1 or not kind["division"] or not re.fullmatch(r"[A-Za-z]{3,}", names[0].text):
        return None
    if names[0].roles.keys() - {"descriptive", "noun", "rubric"} or names[0].text.endswith("ed"):
        return None
    return Token(names[0].text.lower(), 0, {"area": "named", "files": kind["files"] or "code"})


def _one_thing(group: Tokens) -> Thing | None:
    if len(group) == 2 and group[0]["text"] and group[1]["literal"]:
        group = group[:1]  # In 'an em dash "—"', the quote only shows one.
    heads = (
        [token for token in group if token["literal"] in ("code", "quote")]
        or [token for token in group if token["construct"]]
        or [token for token in group if token["literal"]]
        or [token for token in group if token.roles.keys() & _NAMING]
    )
    if not heads:
        return None
    head = heads[0]
    at = next(index for index, token in enumerate(group) if token is head)
    before, after = group[:at], [token for token in group[at + 1 :] if not _noun(token)]
    # "Destructive git commands" are some of them.
    is_program = head["literal"] and head.text in tools().programs
    is_exact = (
        head["literal"] or head["construct"] or head["text"]
    ) and head.text not in tools().families
    if (
        before
        and (name := head["construct"])
        and (languages().construct[name].vague or head["noun"])
    ):
        return None  # "Block comments" are not all comments.
    if any(token.text.lower() == "default" for token in before) and head.text.istitle():
        return None  # A project's own `User` has the same name as the default one.
    if not all(
        _names_sort(token, head)
        or (is_exact and _describes(token) and not _is_variety(token, head))
        for token in before
    ):
        return None
    if after and (is_program or not (head["literal"] == "code" and _only_classify(after))):
        return None
    if (
        "." in head.text[1:]
        and head.text.rpartition(".")[2] in languages().extensions - languages().member_like
        and (after or any(_noun(token) not in ("path", "line") for token in group[at + 1 :]))
    ):
        return None  # "`package.json` dependencies" are only a part of the file.
    if after and re.fullmatch(r"[a-z]+", head.text) and not _is_known(head.text):
        return None  # "`callback` style handlers" names no program and no library.
    nouns = [noun for token in group if token is not head and (noun := _noun(token))]
    return Thing(head, nouns[-1] if nouns else None)


def _is_known(name: str) -> bool:
    return any(name in known for known in (constructs(), identifiers(), libraries()))


def _is_variety(token: Token, head: Token) -> bool:
    """ "Java-style enums" are one variety of a construct."""
    return bool(head["construct"]) and "-" in token.text and not token["descriptive"]


def _names_sort(token: Token, head: Token) -> bool:
    """In "flag `print` calls", the first word is a verb."""
    if token["noun"] == "code" and head["literal"] == "bare" and " " in head.text:
        return False  # So it is in "chain git add".
    return bool(_noun(token)) and (token["noun"] != "flag" or head.text.startswith("-"))


def _describes(token: Token) -> bool:
    """ "Python's", "React", "native": words that say what a name is, and pick out no part of it."""
    text = token.text
    is_proper = text[0].isupper() and token.start > len("**") and not token["narrowing"]
    possessive = text.endswith(("'s", "\u2019s")) and not token["consent"]
    is_side = text.lower() in ("client", "server")  # Of components, which may be either.
    is_plain = token["literal"] != "code" and not (token["limiting"] or is_side)
    is_platform = token["literal"] == "bare" and " " not in text
    return is_plain and bool(token["descriptive"] or is_proper or possessive or is_platform)


def _only_classify(words: Tokens) -> bool:
    """ "`@latest` syntax" and "`as` type casting" say what sort of thing the name is."""
    limits = {"literal", "limiting", "narrowing", "soft", "consent", "finite", "pronoun", "mood"}
    return len(words) <= _MOST_TRAILING_WORDS and not any(
        token.roles.keys() & limits
        or (
            token.text.endswith(("ly", "ed", "ing"))
            and token.text not in ("casting", "logging", "typing")
        )
        or not token.text[0].isalpha()
        for token in words
    )


def _states_purpose(group: Tokens, preposition: str | None) -> bool:
    if any(
        token.roles.keys() & {"narrowing", "soft", "consent", "mood", "area"} for token in group
    ):
        return False
    is_role = preposition == "with" and all(token["role"] for token in group)
    return (
        is_role
        or preposition == "for"
        or (preposition == "to" and len(group) > 1 and _may_be_verb(group[0]))
    )


def _may_be_verb(token: Token) -> bool:
    return not (token["literal"] or token["limiting"] or re.search(r"[^e]ed$", token.text))


def _is_class_of_things(group: Tokens) -> bool:
    """ "Files" or "commands", which a place after them narrows down."""
    nouns = {_noun(token) for token in group if not token["descriptive"]}
    return nouns in ({"command"}, {"path"})


def _is_named_by_gloss(group: Tokens, preposition: str | None) -> bool:
    """ "Secret files (`.env`)", "commands like `rm -rf`", "the server (`npm start`)"."""
    last = group[-1]
    names_itself = last.roles.keys() & {
        "literal",
        "act",
        "activity",
        "text",
        "construct",
        "channel",
    }
    if last.gloss[1:] and group[1:] and last["noun"] == "code" and not preposition:
        has_verb = len(group) > 2 and (group[0]["aiming"] or group[0]["imperative"])
        return not has_verb and not any(t["narrowing"] and not t["descriptive"] for t in group)
    if preposition == "in" and last["division"] and last.gloss:
        return all("/" in name.text for name in last.gloss)
    if not last.gloss or names_itself or len(group) > _LONGEST_GLOSSED_NAME:
        return False
    is_exact = not preposition and all(" " in name.text for name in last.gloss)
    if any((token["narrowing"] and not is_exact) or token["literal"] == "code" for token in group):
        return False
    if preposition:
        return preposition in ("in", "to") and all("/" in name.text for name in last.gloss)
    # "Commands (`git`)" names a family of commands, of which only some are meant.
    return not any(name.text in tools().families for name in last.gloss)


def _noun(token: Token) -> str | None:
    return "code" if token["channel"] in ("comments", "code") else token["noun"]
