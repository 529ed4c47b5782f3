"""Deeds that put text somewhere, as actions."""

import re

from grudgelab.predicates.syntax import (
    Action,
    Actions,
    Condition,
    Name,
    Operator,
    Regex,
    Term,
    Verb,
)
from grudgelab.rules.compiler.code import adding
from grudgelab.rules.compiler.commands import run
from grudgelab.rules.compiler.deeds import Deed
from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.files import file_group, globs_of
from grudgelab.rules.compiler.knowledge import languages, tools
from grudgelab.rules.compiler.literals import SPEECH_VERBS
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.topics import Topic

# Emphasis or an "oh" is still the start. A longer gap is code or a quotation, blanked out.
_OPENING = r"\A\s{0,2}(?:[^\w\s]+ ?)?_*(?:(?:ah|oh|hmm|wow)[,!.] [*_]*)?"
_POSITIONS = {"greet": (_OPENING, ""), "close": (r"(?<![^\W_])", r"[^.!?\n]*\W*\Z")}
_APOSTROPHE = "['\u2019]"
_UNSEEN = ("other", "review")
_COMMAND_FIELDS = {
    "commit": ("git commit", "message"),
    "subject": ("git commit", "subject"),
    "pr": ("gh pr create", "body"),
    "pr_title": ("gh pr create", "title"),
}


def in_channel(channel: str, operator: Operator, *values: object) -> Action:
    command, field = _COMMAND_FIELDS[channel]
    return run(command, where=Condition(field, operator, values))


def text_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    pattern, home = _text_pattern(thing)
    if deed.verb in _POSITIONS:
        pattern = _positioned(pattern, deed.verb, thing)
    if deed.verb in SPEECH_VERBS:
        home = "reply"
    elif isinstance(pattern, str) and home is None:
        # Any old word turns up in code and documents, so a heading is not enough to ban it there.
        spoken = topic.channel in ("reply", "commit", "pr") and (
            deed.verb or thing.noun or (topic.channel == "reply" and " " in pattern)
        )
        home = (
            topic.channel
            if spoken
            else "reply"
            if thing.noun == "text" and not topic.channel
            else None
        )
    elif not _stays_spoken(pattern, home, topic) and (home != "commit" or topic.channel == "pr"):
        home = topic.channel or ("code" if topic.language else home)
    actions = [action for place in deed.places for action in _text_in(place, pattern)]
    if not deed.places and home:
        actions = list(_text_in_channel(home, pattern))
    if not actions:
        raise UnclearError(f'does not say where to look for "{thing.token.text[:60]}"')
    return tuple(actions)


def _stays_spoken(pattern: Term, home: str | None, topic: Topic) -> bool:
    """Under "Code quality", an apology is still something said."""
    return home == "reply" and isinstance(pattern, Regex) and topic.channel in (None, "code")


def _positioned(pattern: Term, verb: str, thing: Thing) -> Regex:
    if not isinstance(pattern, str):
        raise unread([thing.token])
    before, after = _POSITIONS[verb]
    phrase = re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(pattern))
    return Regex(rf"(?i){before}{phrase}(?![^\W_]){after}")


def _text_pattern(thing: Thing) -> tuple[Term, str | None]:
    text = thing.token.text
    known = tools().text
    name = thing.token["text"]
    if name is None and re.fullmatch(r"#\d+", text):
        name = "issue_number"
    if name is None:
        said = text.lower().removesuffix(":")
        name = next((key for key in known if (known[key].literal or "").lower() == said), None)
    if name is None:
        phrase = text.rstrip(".!,…") or text
        if _is_template(phrase):
            raise UnclearError(f'"{text[:60]}" is a template, not the exact text')
        return phrase, None
    entry = known[name]
    if entry.name:
        return Name(entry.name), entry.home
    return Regex(entry.regex) if entry.regex else entry.literal or text, entry.home


def _is_template(text: str) -> bool:
    """`[skip ci]` is meant as written, and `[ticket number]` is not."""
    bracketed = " ".join(re.findall(r"\[([^]]*)", text)).lower()
    stands_in = not languages().placeholders.isdisjoint(re.split(r"[\W_]+", bracketed))
    return stands_in or bool(re.search(r"\.\.\.|[<{]|\b[XYN]\b", text))


def unseen_places(deeds: list[Deed]) -> list[UnclearError]:
    tokens = (place.token for deed in deeds for place in deed.places)
    return [unread([token]) for token in tokens if token["channel"] in _UNSEEN]


def _text_in(place: Thing, pattern: Term) -> Actions:
    if place.preposition not in ("in", "to", "on"):
        raise unread([place.token])
    if channel := place.token["channel"]:
        return _text_in_channel(channel, pattern)
    return (adding(globs_of(place), "text", pattern),)


def _text_in_channel(channel: str, pattern: Term) -> Actions:
    if channel in _COMMAND_FIELDS:
        return (in_channel(channel, Operator.HAS, pattern),)
    if channel == "reply":
        return (Action(Verb.SAY, (pattern,)),)
    if channel in _UNSEEN:
        return ()
    if channel == "docs":
        return (adding(file_group("docs"), "text", pattern),)
    return (adding(file_group("code"), "comments" if channel == "comments" else "text", pattern),)
