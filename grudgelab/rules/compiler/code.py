"""Deeds that put code in a file, as actions."""

import re

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Condition, Operator, Regex, Term, Verb
from grudgelab.rules.compiler.clauses import UnclearError
from grudgelab.rules.compiler.deeds import Deed, Thing, unread
from grudgelab.rules.compiler.files import file_group, globs_of, sparing
from grudgelab.rules.compiler.knowledge import constructs, identifiers, languages, libraries
from grudgelab.rules.compiler.literals import GO_MODULE
from grudgelab.rules.compiler.spans import COMMENT_MARK, code_name
from grudgelab.rules.compiler.topics import Topic

_COMMENT_WORDS = re.compile(
    r"@ts-|eslint-|biome-ignore|noqa|nolint|type: ?ignore|pragma|pylint:|rubocop:|FIXME|HACK|XXX"
)
_EXAMPLE = re.compile(r"\.\.\.|…|<\w+>|\b(?:foo|bar|x)\b|\*|[\"']|[-=#]{3}")
_ANY_ARGUMENTS = re.compile(r"\((?:\.\.\.|…)?\)\]?$")
_CAMEL_CASE = re.compile(r"[a-z]{2,}(?:[A-Z][a-z]+)+(?<!Case)")
_ELEMENT = re.compile(r"(<\w+) ?/?>")


def adding(globs: tuple[Term, ...], field: str, pattern: Term) -> Action:
    return Action(Verb.EDIT, globs, conditions=(Condition(field, Operator.HAS, (pattern,)),))


def code_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    text = thing.token.text
    if name := thing.token["construct"] or constructs().get(text):
        return (_construct_action(name, deed, topic),)
    if text.startswith("node:"):
        return module_actions(thing, deed, topic)
    if element := _ELEMENT.fullmatch(text):
        return (_adding_in(deed, topic, "javascript", "code", element[1]),)
    bare = code_name(text)
    name = _ANY_ARGUMENTS.sub("", bare)
    if _EXAMPLE.search(name) or not re.search(r"\w\w", name):
        raise UnclearError(f"`{text[:60]}` is an example, not the exact code")
    language = identifiers().get(bare) or identifiers().get(name)
    in_comment = COMMENT_MARK.match(text) or _COMMENT_WORDS.match(bare)
    is_code = language or topic.language or thing.noun or text != name or in_comment
    if name.isidentifier() and not (is_code or _CAMEL_CASE.fullmatch(name)):
        raise UnclearError(f"cannot tell whether `{name}` is code")
    pattern: Term = name
    if name != bare and not re.search(r"\w\.\w", name):
        pattern = Regex((r"\b" if name[0].isalnum() else "") + re.escape(name) + r"\(")
    return (_adding_in(deed, topic, language, "comments" if in_comment else "code", pattern),)


def _construct_action(name: str, deed: Deed, topic: Topic) -> Action:
    construct = languages().construct[name]
    named = {construct.language, topic.language} - {None}
    if len(named) > 1 and named != {"javascript", "typescript"}:
        raise UnclearError(f"cannot tell what this looks like in {topic.language}")
    if construct.vague and topic.channel in ("reply", "commit"):
        raise UnclearError("may not be about code")
    action = _adding_in(deed, topic, construct.language, construct.field, Regex(construct.regex))
    return sparing(action, construct.exceptions)


def module_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    name = thing.token.text
    language = "javascript" if name.startswith(("node:", "@")) else libraries().get(name)
    language = "go" if GO_MODULE.fullmatch(name) else language
    known = languages().files
    candidates = [each] if (each := language or topic.language) else ["javascript", "python"]
    actions = tuple(
        _adding_in(deed, topic, each, "text", Regex(form.replace("NAME", re.escape(name))))
        for each in candidates
        if (form := known[each].importing)
    )
    if not actions or not re.fullmatch(r"[\w@/:.-]+", name):
        raise unread([thing.token])
    return actions


def _adding_in(deed: Deed, topic: Topic, language: str | None, field: str, pattern: Term) -> Action:
    """A rule on code covers the narrowest set of files that it and its headings name."""
    places = [place for place in deed.places if place.token["channel"] not in ("code", "committed")]
    if any(place.preposition not in ("in", "to") for place in places):
        raise unread([place.token for place in places])
    own = file_group("tests" if topic.tests else language or topic.language or "code")
    action = adding(topic.paths or own, field, pattern)
    parts = [languages().part[name] for place in places if (name := place.token["part"])]
    if parts and not places[1:]:
        source = topic.paths or file_group(language or topic.language or "code")
        return sparing(
            structs.replace(action, targets=source), (*file_group("tests"), *parts[0].exceptions)
        )
    if places:
        globs = tuple(glob for place in places for glob in globs_of(place))
        return structs.replace(action, targets=globs)
    return action
