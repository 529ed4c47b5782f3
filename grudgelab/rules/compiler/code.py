"""Deeds that put code in a file, as actions."""

import re

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Condition, Operator, Regex, Term, Verb
from grudgelab.rules.compiler.deeds import Deed
from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.files import file_group, globs_of, in_places, sparing, under_heading
from grudgelab.rules.compiler.knowledge import constructs, identifiers, languages, libraries
from grudgelab.rules.compiler.literals import GO_MODULE, is_known_code
from grudgelab.rules.compiler.spans import (
    COMMENT_MARK,
    callee_of,
    code_name,
    is_stand_in,
    snippet_regex,
)
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.topics import Topic

_COMMENT_WORDS = re.compile(
    r"@ts-|eslint-|biome-ignore|noqa|nolint|type: ?ignore|pragma|pylint:|rubocop:|FIXME|HACK|XXX"
)
_ELEMENT = re.compile(r"(<[\w.]+)(?: ?/| \.\.\.)?>")
# Also a line of Go's block of imports.
_IMPORT_BY_PATH = (
    r"""(?:\b(?:from|import|require\()\s*|^\t(?:\w+ )?(?=\S+"$))["'](?:[^"'\s]*[/:])?NAME["'/]"""
)
_PLAIN_NAME = re.compile(r"[\w.:@#!$-]+(?: [a-z]+)*")


def adding(globs: tuple[Term, ...], field: str, pattern: Term) -> Action:
    return Action(Verb.EDIT, globs, conditions=(Condition(field, Operator.HAS, (pattern,)),))


def code_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    text = thing.token.text
    if use := _particular_use(thing, deed.verb):
        return (_adding_in(deed, topic, None, *use),)
    if name := thing.token["construct"] or constructs().get(text):
        return (_construct_action(name, deed, topic),)
    if text.startswith("node:"):
        return module_actions(thing, deed, topic)
    bare = code_name(text)
    if topic.channel == "reply" and not (deed.places or is_known_code(text)):
        raise UnclearError("may not be about code")
    if text.startswith("<a href"):  # Only a link within the site has a component to replace it.
        return (_adding_in(deed, topic, "markup", "source", Regex(r"<a\s[^>]*href=[\"']/")),)
    if element := _ELEMENT.fullmatch(text):
        tag = Regex(re.escape(element[1]) + r"(?=[\s/>]|$)")
        return (_adding_in(deed, topic, "markup", "code", tag),)
    name = callee_of(bare) or bare
    language = identifiers().get(bare) or identifiers().get(name) or _language_of_keyword(name)
    if topic.language not in (None, "javascript", "typescript"):
        language = topic.language  # C# has a `var` too.
    if COMMENT_MARK.match(text) or _COMMENT_WORDS.match(bare):
        if "direct" in deed.manner:
            raise UnclearError(f"may allow `{bare[:60]}` with a reason")
        return (_adding_in(deed, topic, language, "comments", _as_shown(bare, bare)),)
    if name.isidentifier() and name == text and not (language or _is_surely_code(thing, topic)):
        raise UnclearError(f"cannot tell whether `{name}` is code")
    if re.fullmatch(r"[a-z-]+:", name):
        raise UnclearError(f"cannot tell `{name}` from a key of the same name")
    # A class name or a colour stands in a string.
    in_string = re.search(r"[\"']|[a-z]-[a-z*\d]|://", name)
    field = (
        "source"
        if in_string or thing.token["literal"] == "quote" or name.startswith("use ")
        else "code"
    )
    field = "text" if re.fullmatch(r":\w+:", name) else field  # A field of a docstring.
    return (_adding_in(deed, topic, language, field, _as_shown(bare, name)),)


def _particular_use(thing: Thing, verb: str | None) -> tuple[str, Regex] | None:
    """The field and the pattern of raising, mocking or constructing it."""
    text = thing.token.text
    if verb == "raise" and thing.token["literal"]:
        error = re.escape(text.partition("(")[0].removeprefix("new "))
        return "code", Regex(rf"\b(?:raise|throw(?: new)?) +{error}\b")
    if verb == "mock":
        if not thing.token["literal"]:
            raise unread([thing.token])
        return "source", Regex(rf"(?i:mock|patch|spyOn|stub)\w*\(\s*[\"']?{re.escape(text)}\b")
    if verb == "create" and re.fullmatch(r"[A-Z]\w+", text):
        return "code", Regex(rf"\b{text}\(")
    return None


def _language_of_keyword(name: str) -> str | None:
    return languages().keyword.get(name) or None


def _is_surely_code(thing: Thing, topic: Topic) -> bool:
    name = thing.token.text
    mixed_case = re.search(r"[a-z][A-Z]|^[A-Z]\w*[a-z]|[a-z]_[a-z]", name)
    names_a_style = re.search(r"(?i)case$", name)
    return (
        bool(topic.language or thing.noun or name in languages().keyword or mixed_case)
        and not names_a_style
    )


def _as_shown(bare: str, name: str) -> Term:
    if name != bare:
        if re.search(r"\w\.\w", name):
            return name
        # `dump()` is not `json.dump()`, but `unwrap()` is a method wherever it stands.
        is_function = name in languages().functions
        opening = r"(?<![\w.$>:])" if is_function else r"\b" if name[0].isalnum() else ""
        return Regex(opening + re.escape(name) + r"\(")
    # Go's `t.Fatal` is written as it stands.
    has_stand_in = any(map(is_stand_in, re.findall(r"\w+", re.sub(r"^t\.(?=[A-Z])", "", name))))
    if (
        _PLAIN_NAME.fullmatch(name)
        and not has_stand_in
        and re.search(r"\w\w", name)
        and "..." not in name
    ):
        return name
    is_setting = re.match(r"[a-z]+-[a-z-]+: |Bash\(", name)
    if is_setting or re.search(r"[-=#]{3}", name) or not (regex := snippet_regex(name)):
        raise UnclearError(f"`{bare[:60]}` is an example, not the exact code")
    return Regex(regex)


def _construct_action(name: str, deed: Deed, topic: Topic) -> Action:
    construct = languages().construct[name]
    named = {construct.language, topic.language} - {None}
    if len(named) > 1 and named != {"javascript", "typescript"}:
        raise UnclearError(f"cannot tell what this looks like in {topic.language}")
    if topic.branches or (construct.vague and topic.channel in ("reply", "commit", "pr", "review")):
        raise UnclearError("may not be about code")
    action = _adding_in(deed, topic, construct.language, construct.field, Regex(construct.regex))
    return sparing(action, construct.exceptions)


def module_actions(thing: Thing, deed: Deed, topic: Topic) -> Actions:
    name = thing.token.text
    language = "javascript" if name.startswith(("node:", "@")) else libraries().get(name)
    language = "go" if GO_MODULE.fullmatch(name) else language
    known = languages().files
    if not language and re.fullmatch(r"\w[\w.-]*(?:/[\w.-]+)+|\w+/\*?|\w+\.dart", name):
        path = Regex(_IMPORT_BY_PATH.replace("NAME", re.escape(name.rstrip("/*"))))
        return (_adding_in(deed, topic, None, "source", path),)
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
    areas = [place.token for place in places if place.noun == "area"]
    elsewhere = [place for place in places if place.noun != "area"]
    action = _adding_to(elsewhere, topic, language, field, pattern)
    in_code = any(place.token["channel"] == "code" for place in deed.places)
    if in_code and elsewhere and all(place.token["files"] for place in elsewhere):
        everywhere = _adding_to([], topic, language, field, pattern)  # "In code or tests"
        return structs.replace(action, targets=(*everywhere.targets, *action.targets))
    if areas and not elsewhere:
        narrowed = structs.replace(action, conditions=(in_places(areas), *action.conditions))
        if all(area["files"] == "tests" for area in areas):
            return structs.replace(narrowed, targets=file_group("tests"))
        return sparing(narrowed, file_group("tests"))
    if topic.area and not (elsewhere or topic.paths):
        return structs.replace(action, conditions=(under_heading(topic.area), *action.conditions))
    return action


def _adding_to(
    places: list[Thing], topic: Topic, language: str | None, field: str, pattern: Term
) -> Action:
    if any(place.preposition not in ("in", "to") for place in places):
        raise unread([place.token for place in places])
    own = file_group(
        "tests" if topic.tests and field != "comments" else language or topic.language or "code"
    )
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
