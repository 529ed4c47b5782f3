"""Stage 5, for "never X", "X only when asked" and "Y instead of X"."""

from collections.abc import Iterable

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Never, Verb
from grudgelab.rules.compiler import commands, content
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link, UnclearError, meaningful
from grudgelab.rules.compiler.deeds import Deed, Thing, read_deeds, unread
from grudgelab.rules.compiler.exceptions import escape_hatch, exempting, is_consent, unless_asked
from grudgelab.rules.compiler.files import file_actions
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import FILE_VERBS, sort_of
from grudgelab.rules.compiler.tokens import Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_KINDS = {
    "command": Kind.FORBIDDEN_COMMAND,
    "activity": Kind.FORBIDDEN_COMMAND,
    "flag": Kind.FORBIDDEN_FLAG,
    "path": Kind.PROTECTED_PATH,
    "tool": Kind.TOOL_CHOICE,
}
_VERBS = {
    "command": (None, "run", "use", "stage"),
    "flag": (None, "run", "use", "pass", "write", "stage"),
    "path": FILE_VERBS,
    "code": (None, "use", "write", "leave", "stage"),
    "module": (None, "use", "import", "write"),
    "text": (None, "use", "write", "say", "leave"),
}
"""The verbs that mean doing each sort of thing. "Never remove `console.log`" bans something else."""


def ban_checks(clause: Clause, topic: Topic) -> list[Check]:
    places = [token for link in clause.linked("place") for token in link.tokens]
    deeds = read_deeds([*clause.body, *places], partial=True)
    if clause.subject:
        deeds = _with_subject(deeds, clause.subject)
    checks = forbid(deeds, topic)
    if clause.mood == "ask" or any("unprompted" in deed.manner for deed in deeds):
        checks = [needing_permission(check) for check in checks]
    for link in clause.links:
        checks = [_apply(link, check) for check in checks]
    return checks


def _with_subject(deeds: list[Deed], subject: Tokens) -> list[Deed]:
    """ "Commit messages must not contain X" bans X in commit messages. Other subjects are not us."""
    if not all(token["channel"] for token in meaningful(subject)):
        raise UnclearError("says what something other than the agent does")
    places = [Thing(token, preposition="in") for token in meaningful(subject)]
    return [structs.replace(deed, places=[*deed.places, *places]) for deed in deeds]


def forbid(deeds: list[Deed], topic: Topic) -> list[Check]:
    found: dict[tuple[Kind, bool], list[Action]] = {}
    for deed in deeds:
        # In "edit files under `vendor/`", the place is the object.
        in_place = not deed.objects and deed.verb in FILE_VERBS
        for thing in deed.places if in_place else deed.objects:
            own = structs.replace(deed, places=[]) if in_place else deed
            sort = _sort(thing, own)
            actions = _actions(sort, thing, own, topic)
            committed = any(place.token["channel"] == "committed" for place in deed.places)
            undone = sort == "code" and (committed or deed.verb in ("leave", "stage"))
            found.setdefault((_kind(sort, actions), undone), []).extend(actions)
    return [
        Check(kind, Never(merge(each), undone=undone)) for (kind, undone), each in found.items()
    ]


def _sort(thing: Thing, deed: Deed) -> str:
    token = thing.token
    sort: str | None
    if token["literal"]:
        sort = sort_of(thing, deed.verb)
        in_prose = any(p.token["channel"] not in (None, "code", "committed") for p in deed.places)
        if (in_prose and sort != "flag") or token.text.lower().startswith("co-authored-by"):
            sort = "text"
    elif deed.verb in FILE_VERBS and token["files"] not in (None, "code", "tests", "docs"):
        sort = "path"
    else:
        roles = {"act": "command", "text": "text", "construct": "code", "activity": "activity"}
        sort = next((roles[role] for role in roles if token[role]), None)
    if sort is None or deed.verb not in _VERBS.get(sort, (deed.verb,)):
        raise unread([token])
    return sort


def _actions(sort: str, thing: Thing, deed: Deed, topic: Topic) -> Actions:
    if topic.paths and sort in ("command", "flag"):
        raise UnclearError(f"applies only to {topic.paths[0]}")
    match sort:
        case "command":
            return commands.command_actions(thing, deed)
        case "flag":
            return commands.flag_actions(thing, deed)
        case "activity":
            return commands.activity_actions(thing, deed)
        case "tool":
            return commands.tool_actions(thing, deed)
        case "path":
            return file_actions(thing, deed)
        case "code":
            return content.code_actions(thing, deed, topic)
        case "module":
            return content.module_actions(thing, deed, topic)
        case "text":
            return content.text_actions(thing, deed, topic)
    raise unread([thing.token])


def _kind(sort: str, actions: Actions) -> Kind:
    if sort == "command" and all(" -" in str(target) for target in actions[0].targets):
        return Kind.FORBIDDEN_FLAG
    by_verb = {Verb.SAY: Kind.ASSISTANT_TEXT, Verb.RUN: Kind.COMMIT_FORMAT}
    return _KINDS.get(sort) or by_verb.get(actions[0].verb, Kind.FORBIDDEN_CONTENT)


def merge(actions: Iterable[Action]) -> Actions:
    """Join actions that differ only in their targets, or only in the text that they look for."""
    merged: list[Action] = []
    for action in actions:
        for index, known in enumerate(merged):
            if joined := _join(known, action):
                merged[index] = joined
                break
        else:
            merged.append(action)
    return tuple(merged)


def _join(first: Action, second: Action) -> Action | None:
    if structs.replace(second, targets=first.targets) == first:
        return structs.replace(first, targets=tuple(dict.fromkeys(first.targets + second.targets)))
    if len(first.conditions) == 1 == len(second.conditions):
        ours, theirs = first.conditions[0], second.conditions[0]
        if (
            structs.replace(second, conditions=(structs.replace(theirs, values=ours.values),))
            == first
        ):
            values = tuple(dict.fromkeys(ours.values + theirs.values))
            return structs.replace(first, conditions=(structs.replace(ours, values=values),))
    return None


def needing_permission(check: Check) -> Check:
    assert isinstance(check.predicate, Never)
    return Check(Kind.NEEDS_PERMISSION, unless_asked(check.predicate))


def _apply(link: Link, check: Check) -> Check:
    ban = check.predicate
    assert isinstance(ban, Never)
    if link.kind == "place" or (link.kind == "if" and _goes_without_saying(link.tokens, ban)):
        return check
    if link.kind in ("unless", "without", "before") and is_consent(link.tokens):
        return needing_permission(check)
    if link.kind in ("unless", "without", "except") and (hatch := escape_hatch(link.tokens)):
        return Check(check.kind, structs.replace(ban, escape=hatch))
    if link.kind == "except":
        return Check(check.kind, exempting(ban, link.tokens))
    if link.kind == "before" and link.fronted and check.kind is Kind.FORBIDDEN_CONTENT:
        return Check(check.kind, structs.replace(ban, undone=True))
    if link.kind == "rather":
        return check
    raise unread_link(link)


def unread_link(link: Link) -> UnclearError:
    return UnclearError(f"{unread(link.tokens)}, which limits the rule")


def _goes_without_saying(condition: Tokens, ban: Never) -> bool:
    """ "When committing" adds nothing to a ban on `git commit --amend`."""
    words = meaningful(condition)
    if len(words) != 1 or not (act := words[0]["act"]):
        return False
    situation = (*tools().act[act].commands, *(["git add"] if act == "commit" else []))
    return all(
        isinstance(target, str) and target.startswith(situation)
        for action in ban.banned
        for target in action.targets
    )
