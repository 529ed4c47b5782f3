"""Deeds that put code or text somewhere, as actions."""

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
from grudgelab.rules.compiler.clauses import UnclearError
from grudgelab.rules.compiler.commands import run
from grudgelab.rules.compiler.deeds import Deed, Thing, unread
from grudgelab.rules.compiler.files import file_group, globs_of
from grudgelab.rules.compiler.knowledge import constructs, identifiers, languages, libraries, tools
from grudgelab.rules.compiler.literals import SPEECH_VERBS
from grudgelab.rules.compiler.topics import Topic

_COMMENT_MARK = re.compile(r"^(?://|#(?!\[)|/\*)\s*")
_COMMENT_WORDS = re.compile(r"@ts-|eslint-|noqa|nolint|type: ?ignore|pragma")
_EXAMPLE = re.compile(r"\.\.\.|…|<\w+>|\b(?:foo|bar|x)\b|\*|[\"']|[-=#]{3}")
_COMMAND_FIELDS = {
    "commit": ("git commit", "message"),
    "subject": ("git commit", "subject"),
    "pr": ("gh pr create", "body"),
    "pr_title": ("gh pr create", "title"),
}


def in_channel(channel: str, operator: Operator, *values: object) -> Action:
    command, field = _COMMAND_FIELDS[channel]
    return run(command, where=Condition(field, operator, values))


def _adding(globs: tuple[Term, ...], field: str, pattern: Term) -> Action:
    return Action(Verb.EDIT, globs, conditions=(Condition(field, Operator.HAS, (pattern,)),))


def code_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    text = thing.token.text
    if name := thing.token["construct"] or constructs().get(text):
        construct = languages().construct[name]
        globs = _files(deed, topic, construct.language)
        return (_adding(globs, construct.field, Regex(construct.regex)),)
    if text.startswith("node:"):
        return module_actions(thing, deed, topic)
    bare = _COMMENT_MARK.sub("", text).removesuffix("*/").strip()
    if _EXAMPLE.search(bare.replace("(...)", "()")) or not re.search(r"\w\w", bare):
        raise UnclearError(f"`{text[:60]}` is an example, not the exact code")
    name = re.sub(r"\((?:\.\.\.)?\)$", "", bare)
    language = identifiers().get(bare) or identifiers().get(name)
    if name.isidentifier() and not (language or topic.language or thing.noun or text != name):
        raise UnclearError(f"cannot tell whether `{name}` is code")
    in_comment = bare != text or _COMMENT_WORDS.match(bare)
    pattern: Term = name
    if name != bare and not re.search(r"\w\.\w", name):
        pattern = Regex((r"\b" if name[0].isalnum() else "") + re.escape(name) + r"\(")
    return (_adding(_files(deed, topic, language), "comments" if in_comment else "code", pattern),)


def module_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    name = thing.token.text
    language = "javascript" if name.startswith(("node:", "@")) else libraries().get(name)
    known = languages().files
    candidates = [each] if (each := language or topic.language) else ["javascript", "python"]
    actions = tuple(
        _adding(_files(deed, topic, each), "text", Regex(form.replace("NAME", re.escape(name))))
        for each in candidates
        if (form := known[each].importing)
    )
    if not actions or not re.fullmatch(r"[\w@/:.-]+", name):
        raise unread([thing.token])
    return actions


def _files(deed: Deed, topic: Topic, language: str | None) -> tuple[Term, ...]:
    """The files that a rule on code covers: the narrowest of what it and its headings say."""
    places = [place for place in deed.places if place.token["channel"] not in ("code", "committed")]
    if any(place.preposition not in ("in", "to") for place in places):
        raise unread([place.token for place in places])
    if places:
        return tuple(glob for place in places for glob in globs_of(place))
    if topic.paths:
        return topic.paths
    return file_group("tests" if topic.tests else language or topic.language or "code")


def text_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    pattern, home = _text_pattern(thing)
    if deed.verb == "greet" and isinstance(pattern, str):
        pattern = Regex(rf"(?i)\A\W*{re.escape(pattern)}\b")
    if deed.verb in SPEECH_VERBS:
        home = "reply"
    elif isinstance(pattern, str) and home is None:
        # Any old word turns up in code and documents, so a heading is not enough to ban it there.
        spoken = topic.channel in ("reply", "commit", "pr") and (deed.verb or thing.noun)
        home = (
            topic.channel
            if spoken
            else "reply"
            if thing.noun == "text" and not topic.channel
            else None
        )
    elif home != "commit" or topic.channel == "pr":
        home = topic.channel or ("code" if topic.language else home)
    actions = [action for place in deed.places for action in _text_in(place, pattern)]
    if not deed.places and home:
        actions = list(_text_in_channel(home, pattern))
    if not actions:
        raise UnclearError(f'does not say where to look for "{thing.token.text[:60]}"')
    return tuple(actions)


def _text_pattern(thing: Thing) -> tuple[Term, str | None]:
    text = thing.token.text
    known = tools().text
    name = thing.token["text"]
    if name is None:
        name = next(
            (key for key in known if (known[key].literal or "").lower() == text.lower()), None
        )
    if name is None:
        phrase = text.rstrip(".!,…")
        if not phrase or re.search(r"\.\.\.|[<\[{]|\b[XYN]\b", phrase):
            raise UnclearError(f'"{text[:60]}" is a template, not the exact text')
        return phrase, None
    entry = known[name]
    return Name(entry.name) if entry.name else entry.literal or Regex(entry.regex), entry.home


def _text_in(place: Thing, pattern: Term) -> Actions:
    if place.preposition not in ("in", "to", "on"):
        raise unread([place.token])
    if channel := place.token["channel"]:
        return _text_in_channel(channel, pattern)
    return (_adding(globs_of(place), "text", pattern),)


def _text_in_channel(channel: str, pattern: Term) -> Actions:
    if channel in _COMMAND_FIELDS:
        return (in_channel(channel, Operator.HAS, pattern),)
    if channel == "reply":
        return (Action(Verb.SAY, (pattern,)),)
    if channel in ("other", "review"):
        return ()
    if channel == "docs":
        return (_adding(file_group("docs"), "text", pattern),)
    return (_adding(file_group("code"), "comments" if channel == "comments" else "text", pattern),)
