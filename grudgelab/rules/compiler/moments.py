"""When a duty falls due: "before committing", "after changing Go files", "when you are done"."""

from contextlib import suppress
from itertools import dropwhile, pairwise

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Name, Verb
from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import Deed, read_deeds
from grudgelab.rules.compiler.errors import UnclearError, unread_limit
from grudgelab.rules.compiler.files import code_under, file_actions, folder_first, in_areas
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import is_command
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, word
from grudgelab.rules.compiler.topics import Topic

_CODE = (Name("code"),)


def moment(link: Link, topic: Topic) -> Actions:
    """The commands or edits that a link names. One that is unclear leaves the others standing."""
    if is_finish(link):
        return (editing_code(topic),)
    tokens = _whole_folder(_verb_first(_without_reason(without_follow_up(link.tokens))))
    actions: list[Action] = []
    for deed in read_deeds(folder_first(tokens), faults=[]):
        with suppress(UnclearError):
            actions += _actions(deed, link, topic)
    if not actions:
        raise unread_limit(link.tokens)
    return merge(actions)


def is_finish(link: Link) -> bool:
    """ "Before you consider the task complete", in any of its wordings."""
    words = meaningful(_without_reason(without_follow_up(link.tokens)))
    if link.kind != "finally" and not any(token["finish"] for token in words):
        return False
    # Before "the work as finished" or the like, an unknown verb can only mean "declare".
    is_declared = words[1:] and words[-1].text in ("done", "finished", "complete", "completed")
    known = words[1:] if is_declared and not words[0]["act"] else words
    return all(token["finish"] or token["incident"] or token["files"] == "code" for token in known)


def editing_code(topic: Topic) -> Action:
    within = (in_areas(topic.area),) if topic.area and not (topic.paths or topic.language) else ()
    return Action(Verb.EDIT, code_under(topic), conditions=within)


def split_commit_of(link: Link) -> list[Link]:
    """ "Before committing Go changes" is "before committing, if Go was changed"."""
    link = structs.replace(link, tokens=_without_reason(link.tokens))
    words = meaningful(link.tokens)
    commits = link.kind == "before" and words[1:] and words[0]["act"] in ("commit", "push")
    named = [
        token
        for token in words[1:]
        if token["files"] or token["area"] or token["literal"] == "code"
    ]
    if not commits or not named or any(token["act"] or token["branch"] for token in words[1:]):
        return [link]
    rest = [token for token in link.tokens if token is not words[0]]
    return [Link("before", words[:1]), Link("after", [word("edit"), *_without_changes(rest)])]


def with_means_in_body(clause: Clause) -> Clause:
    """ "Format before pushing by running `x`" is "format by running `x` before pushing"."""
    if not clause.links:
        return clause
    *others, last = clause.links
    for index, token in enumerate(last.tokens[:-1]):
        means = last.tokens[index:]
        if token["preposition"] == "with" and index and is_command(means[1].text):
            links = (*others, structs.replace(last, tokens=last.tokens[:index]))
            return structs.replace(clause, body=[*clause.body, *means], links=links)
    return clause


def _without_reason(tokens: Tokens) -> Tokens:
    """Cut "to refresh the lockfile" and "or CI will fail"."""
    for index, (first, second) in enumerate(pairwise(tokens)):
        is_purpose = first.text == "to" and (second["upkeep"] or second["imperative"])
        is_threat = first["join"] == "or" and any(t["threat"] for t in tokens[index:])
        if index and (is_threat or (is_purpose and not second["files"])):
            return tokens[:index]
    return tokens


def _whole_folder(tokens: Tokens) -> Tokens:
    """ "Editing API types in `api/v1/`" is as good as any edit there, if the folder is theirs."""
    words = meaningful(tokens)
    if len(words) < 4 or words[0]["verb"] != "edit" or words[-2]["preposition"] != "in":
        return tokens
    folder, kind = words[-1].text, words[1:-2]
    is_own = folder.endswith("/") and folder.strip("./") not in languages().source_folders
    picks_some = any(t.roles.keys() & {"files", "literal", "limiting", "preposition"} for t in kind)
    return [words[0], words[-1]] if is_own and len(kind) <= 2 and not picks_some else tokens


def without_follow_up(tokens: Tokens) -> Tokens:
    """ "Run the linter and fix what it finds" can be checked as far as the linter."""
    for index, (join, token) in enumerate(pairwise(tokens)):
        is_step = token.roles.keys() & {"doing", "act", "literal", "finish", "verb"}
        if join["join"] in ("and", "comma") and token["imperative"] and not is_step:
            later = (i for i in range(index, len(tokens) - 1) if _starts_step(tokens[i : i + 2]))
            return [*tokens[:index], *tokens[next(later, len(tokens)) :]]
    return tokens


def _starts_step(pair: Tokens) -> bool:
    return pair[0]["join"] in ("and", "comma") and pair[1].text.lower() == "run"


def _actions(deed: Deed, link: Link, topic: Topic) -> list[Action]:
    things, kind = deed.objects or deed.places, link.kind
    if deed.verb in ("edit", "write", "create", "delete") and kind != "before":
        if not things and deed.verb != "edit":
            raise UnclearError("does not say which files")
        own = structs.replace(deed, verb="edit" if deed.verb == "write" else deed.verb)
        if deed.objects and deed.objects[0].token["files"] == "code" and deed.places:
            own, things = structs.replace(own, objects=[]), deed.places
        if not own.objects:
            own = structs.replace(own, places=[])
        if areas := [name for t in things if (name := t.token["area"]) and not t.token["files"]]:
            if own.places:
                raise UnclearError("names only some of the files")
            return [Action(Verb.EDIT, code_under(topic), conditions=(in_areas(*areas),))]
        actions = [action for thing in things for action in file_actions(thing, own)]
        is_new = any(token.text == "new" for token in link.tokens)
        if deed.verb == "write" and (is_new or not any(each.token["files"] for each in things)):
            actions = [structs.replace(action, verb=Verb.CREATE) for action in actions]
        return [
            editing_code(topic) if action.targets == _CODE and action.verb is Verb.EDIT else action
            for action in actions or [editing_code(topic)]
        ]
    # What is merged has often been tested elsewhere, by CI.
    is_merge = any(each.token["act"] == "merge" for each in things)
    if deed.verb not in (None, "run", "use") or deed.places or is_merge or kind == "if":
        raise UnclearError("names no moment")
    return [run(*commands_of(thing, deed.verb)) for thing in things]


def _verb_first(tokens: Tokens) -> Tokens:
    """Read "any Go edit" and "`schema.ts` is changed" as "edit Go" and "edit `schema.ts`"."""
    words = [word("delete") if token["moving"] else token for token in tokens]
    said = meaningful(words)
    if said and said[0]["files"] == "code" and said[-1].text in ("committed", "pushed"):
        return [word("commit" if said[-1].text == "committed" else "push")]
    words = [token for token in words if not _is_idle(token)]
    named = meaningful(words)
    if not named:
        return [word("edit")] if any(token["incident"] for token in tokens) else words
    if named[0]["files"] == "code" and not named[1:]:
        return [word("edit")]
    if named[0]["verb"] or named[0]["act"]:
        return [named[0], *_without_changes(words[words.index(named[0]) + 1 :])]
    if not any(token["verb"] == "edit" or token["files"] == "code" for token in named):
        return words
    return [
        word("edit"),
        *_without_changes([t for t in words if t["verb"] not in ("edit", "write")]),
    ]


def _is_idle(token: Token) -> bool:
    tells = token.roles.keys() & {"verb", "preposition", "noun", "act"}
    return bool(token["incident"] or token["finish"]) and not tells


def _without_changes(tokens: Tokens) -> Tokens:
    """ "Rust changes" and "changes to `src/`" name the files."""
    others = [
        t
        for t in tokens
        if t["files"] != "code" and not (t["verb"] == "edit" and t.text.endswith("s"))
    ]
    is_named = any(token["files"] or token["literal"] or token["area"] for token in others)
    if not is_named or any(token["join"] for token in tokens[:1]):
        return tokens
    return list(dropwhile(lambda token: token["preposition"] == "to", others))
