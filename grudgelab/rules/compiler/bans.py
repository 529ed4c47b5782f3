"""Stage 5, for "never X", "X only when asked" and "Y instead of X"."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Never, Verb
from grudgelab.rules.compiler import code, commands, content
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.deeds import Deed, read_deeds
from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.exceptions import is_consent
from grudgelab.rules.compiler.files import file_actions, folder_first
from grudgelab.rules.compiler.jobs import has_one_use, tool_first, uses_for
from grudgelab.rules.compiler.knowledge import constructs, languages, tools
from grudgelab.rules.compiler.limits import (
    job_as_place,
    limited_by,
    needing_permission,
    refuse_partial,
)
from grudgelab.rules.compiler.literals import FILE_VERBS, SPEECH_VERBS, sort_of
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Tokens, code_span, tokenise, word
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_KINDS = {
    "command": Kind.FORBIDDEN_COMMAND,
    "activity": Kind.FORBIDDEN_COMMAND,
    "pipe": Kind.FORBIDDEN_COMMAND,
    "flag": Kind.FORBIDDEN_FLAG,
    "path": Kind.PROTECTED_PATH,
    "new files": Kind.PROTECTED_PATH,
    "tool": Kind.TOOL_CHOICE,
}
_WITHOUT_TOPIC: dict[str, Callable[[Thing, Deed], Actions]] = {
    "command": commands.command_actions,
    "pipe": commands.pipe_actions,
    "flag": commands.flag_actions,
    "activity": commands.activity_actions,
    "tool": commands.tool_actions,
    "path": file_actions,
}
_PROSE_FILES = ("docs", "markdown", "readme")
_VERBS = {
    "command": (None, "run", "use", "stage"),
    "flag": (None, "run", "use", "pass", "write", "stage"),
    "path": (*FILE_VERBS, "write"),
    "code": (None, "use", "write", "leave", "stage", "create", "import", "raise", "mock"),
    "module": (None, "use", "import", "write"),
    "text": (None, "use", "write", *SPEECH_VERBS, "leave"),
    "tool": (None, "use", "run"),
    "name": (None, "use"),
}
"""The verbs that mean doing each sort of thing. "Never remove `x`" is no ban on using it."""


def ban_checks(clause: Clause, topic: Topic, *, replaced: bool = False) -> list[Check]:
    """What is `replaced` is banned in favour of something that does the same job."""
    clause = structs.replace(clause, links=tuple(map(job_as_place, clause.links)))
    places = [token for link in clause.linked("place") for token in link.tokens]
    body = folder_first(tool_first(_everywhere(clause.body)))
    negated = any(t["mood"] == "ban" and not t["ceasing"] for t in clause.tokens)
    faults: list[UnclearError] = []
    deeds = read_deeds(body, faults, verb_first=negated and not replaced)
    where = [place for deed in read_deeds(places) for place in deed.places]
    refuse_partial(clause)
    deeds = [_with_place_as_object(_within(deed, where)) for deed in deeds]
    if meaningful(clause.subject):
        deeds = [_within(deed, _as_places(clause.subject)) for deed in deeds]
    asks = clause.mood == "ask" or any("unprompted" in deed.manner for deed in deeds)
    if asks or any(is_consent(link.tokens) for link in clause.links):
        deeds = list(map(_on_any_file, deeds))
    checks = _forbid(deeds, topic, replaced, faults)
    if asks:
        checks = [needing_permission(check) for check in checks]
    for link in clause.links:
        checks = [limited_by(link, check) for check in checks]
    faults += content.unseen_places(deeds)
    return [structs.replace(c, left_out=str(faults[0])) for c in checks] if faults else checks


def _on_any_file(deed: Deed) -> Deed:
    """ "Never delete files" means what it says only where the user can allow it."""
    is_bare = deed.of_files and not (deed.objects or deed.places)
    if is_bare and deed.verb in ("delete", "create"):
        return structs.replace(deed, objects=[Thing(word("new files"))])
    return deed


def _everywhere(body: Tokens) -> Tokens:
    """ "No emoji anywhere" covers every place where the agent writes."""
    is_text = any(token["text"] for token in body) and not any(t["preposition"] for t in body)
    if is_text and any(token.text.lower() == "anywhere" for token in body):
        return [*body, *tokenise("in replies, commits, code or docs")]
    return body


def _within(deed: Deed, places: list[Thing]) -> Deed:
    return structs.replace(deed, places=[*deed.places, *places])


def _as_places(subject: Tokens) -> list[Thing]:
    """ "Commit messages must not contain X" bans X in commit messages. Others are not us."""
    kinds = {"channel", "files", "part", "area"}
    words = meaningful(subject)
    if all(token.roles.keys() & kinds and not token.gloss for token in words):
        return [Thing(t, "area" if t["area"] and not t["files"] else None, "in") for t in words]
    if any(token.roles.keys() & kinds or token["noun"] == "path" for token in words):
        with suppress(UnclearError):
            return [place for deed in read_deeds([word("in"), *subject]) for place in deed.places]
    raise UnclearError("says what something other than the agent does")


def _forbid(
    deeds: list[Deed], topic: Topic, replaced: bool, faults: list[UnclearError]
) -> list[Check]:
    """One item that cannot be checked joins the `faults`, and does not unban the others."""
    found: dict[tuple[str, bool], list[Action]] = {}
    for deed in deeds:
        places = [each for each in deed.places if each.noun != "purpose"]
        own = structs.replace(deed, places=places)
        committed = any(place.token["channel"] == "committed" for place in places)
        for named in deed.objects:
            try:
                for thing in _for_purposes(named, deed, replaced):
                    sort = _sort(thing, own)
                    if replaced and thing.token.text == "Bash":
                        raise UnclearError("rejects the shell only where a tool can do the job")
                    if sort == "name" and not (deed.verb or replaced):
                        raise UnclearError(f"cannot tell what `{thing.token.text}` is")
                    undone = sort == "code" and (committed or deed.verb in ("leave", "stage"))
                    actions = _actions(sort, thing, own, topic)
                    found.setdefault((sort, undone), []).extend(actions)
            except UnclearError as fault:
                faults.append(fault)
    if faults and not found:
        raise faults[0]
    direct = any("direct" in deed.manner for deed in deeds)
    return [_check(sort, merge(each), undone, direct) for (sort, undone), each in found.items()]


def _with_place_as_object(deed: Deed) -> Deed:
    """In "edit files under `vendor/`" and "add files to `vendor/`", the place is the object."""
    if deed.objects or deed.verb not in (*FILE_VERBS, "write"):
        return deed
    places = [each for each in deed.places if each.preposition != "with" and each.noun != "purpose"]
    limits = [each for each in deed.places if each not in places]
    verb = "create" if deed.verb == "write" else deed.verb
    return structs.replace(deed, verb=verb, objects=places, places=limits)


def _check(sort: str, banned: Actions, undone: bool, direct: bool) -> Check:
    wrapped = direct and sort == "command" and not tools().wrapped.isdisjoint(banned[0].targets)
    instead = (commands.run(*tools().runners),) if wrapped else ()
    return Check(_kind(sort, banned), Never(banned, instead, undone=undone))


def _for_purposes(thing: Thing, deed: Deed, replaced: bool) -> list[Thing]:
    """ "Never use `sed` to edit files" is about `sed -i`, since `sed` has other uses."""
    purposes = [place.token for place in deed.places if place.noun == "purpose"]
    name = thing.token["construct"] or constructs().get(thing.token.text) or thing.token.text
    uses = [use for purpose in purposes for use in uses_for(name, purpose)]
    # A known job that it does not do is a real limit: "`bun` for testing, not `npm`".
    is_manager = any(name in group for group in tools().rivals)
    replaced &= not any(each["occasion"] or (is_manager and each["purpose"]) for each in purposes)
    is_exact = thing.token.roles.keys() & {"literal", "construct", "text"}
    is_plain = is_exact and (thing.token["text"] or has_one_use(name, replaced=replaced))
    if purposes and not uses and not is_plain:
        raise unread(purposes)
    if not uses or name in uses:
        return [thing]
    return [Thing(code_span(use)) for use in uses]


def _sort(thing: Thing, deed: Deed) -> str:
    token = thing.token
    sort: str | None
    if deed.verb == "pipe":
        return "pipe"
    if token["literal"]:
        sort = "code" if deed.verb == "mock" else sort_of(thing, deed.verb)
        channels = (place.token["channel"] for place in deed.places if place.noun != "area")
        in_prose = any(each not in (None, "code", "committed") for each in channels)
        if (in_prose and sort != "flag") or token.text.lower().startswith("co-authored-by"):
            sort = "text"
    elif (token["files"], deed.verb) == ("root", "create") or (
        token["files"] and _is_about_files(token.roles["files"], deed.verb)
    ):
        sort = "path"
    elif (
        deed.verb is None
        and token["files"]
        and token.text.lower().endswith(" files")
        and _is_about_files(token.roles["files"], "create")
        and (languages().files[token.roles["files"]].identifiers or token["files"] in _PROSE_FILES)
    ):
        return "new files"
    elif token["doing"] and not token["act"] and deed.verb is None and not deed.has_object:
        sort = "activity"
    else:
        roles = {"act": "command", "text": "text", "construct": "code", "activity": "activity"}
        sort = next((roles[role] for role in roles if token[role]), None)
    if (
        sort == "path"
        and deed.verb == "write"
        and not (token["files"] or thing.noun == "path" or token.text[0] in ".*")
    ):
        sort = None  # "Never mention `a/b`"
    if sort == "path" and deed.verb == "use" and token.text.startswith("/"):
        return sort  # "Never use `/tmp`"
    if sort is None or deed.verb not in _VERBS.get(sort, (deed.verb,)):
        raise unread([token])
    return sort


def _is_about_files(files: str, verb: str | None) -> bool:
    """Nobody bans all editing of code, so "never change code" must be short for something."""
    too_wide = (
        ("code", "root") if verb in ("create", "write") else ("code", "root", "tests", "docs")
    )
    deletes_tests = (verb, files) == ("delete", "tests")
    return verb in (*FILE_VERBS, "write") and (deletes_tests or files not in too_wide)


def _actions(sort: str, thing: Thing, deed: Deed, topic: Topic) -> Actions:
    if topic.paths and sort in ("command", "flag"):
        raise UnclearError(f"applies only to {topic.paths[0]}")
    if sort in _WITHOUT_TOPIC:
        return _WITHOUT_TOPIC[sort](thing, deed)
    match sort:
        case "new files":
            return file_actions(thing, structs.replace(deed, verb="create"))
        case "code":
            return code.code_actions(thing, deed, topic)
        case "name" if topic.channel not in ("commit", "subject", "pr", "pr_title", "other"):
            imported = code.module_actions(thing, deed, topic)
            return imported if deed.places else (commands.run(thing.token.text), *imported)
        case "module":
            return code.module_actions(thing, deed, topic)
        case "text":
            return content.text_actions(thing, deed, topic)
    raise unread([thing.token])


def _kind(sort: str, actions: Actions) -> Kind:
    if sort == "command" and all(" -" in str(target) for target in actions[0].targets):
        return Kind.FORBIDDEN_FLAG
    by_verb = {Verb.SAY: Kind.ASSISTANT_TEXT, Verb.RUN: Kind.COMMIT_FORMAT}
    return _KINDS.get(sort) or by_verb.get(actions[0].verb, Kind.FORBIDDEN_CONTENT)
