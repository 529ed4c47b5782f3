"""The exceptions to a ban that the language can state: consent, an escape hatch, exempt names."""

import re
from pathlib import PurePosixPath

from msgspec import structs

from grudgelab.predicates.syntax import Action, Condition, Name, Never, Operator, Regex, Term, Verb
from grudgelab.rules.compiler.commands import commands_of
from grudgelab.rules.compiler.deeds import read_deeds
from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.files import globs_of, sparing
from grudgelab.rules.compiler.knowledge import languages, tools
from grudgelab.rules.compiler.literals import command_pattern
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import Tokens, starts_with

_ASSIGNMENT = re.compile(r"[A-Z][A-Z0-9_]*=\w+")


def is_consent(tokens: Tokens) -> bool:
    """ "The user explicitly asks you to", "permission", "asked to commit"."""
    words = meaningful(tokens)
    asked = any(token["consent"] == "asked" or token["mood"] == "ask" for token in words)
    if asked and all(token["consent"] or token["mood"] == "ask" or token["act"] for token in words):
        return True
    # Other words then only say who asks, or for what. A list may hold a second exception.
    is_one = not any(token["join"] in ("or", "and") or token["soft"] for token in tokens)
    return is_one and any(token["permitting"] for token in words) and not is_denial(tokens)


def is_denial(tokens: Tokens) -> bool:
    return any(token["mood"] in BANS or token["denying"] for token in tokens)


def unless_asked(ban: Never) -> Never:
    words = [word for action in ban.banned for word in _requests(action)]
    return structs.replace(ban, asked=tuple(dict.fromkeys(words)))


def by_request(ban: Never) -> list[Never]:
    """Under "commit or push only when asked", to ask for a commit is not to ask for a push."""
    if not ban.asked or any(action.verb is not Verb.RUN for action in ban.banned):
        return [ban]
    groups: dict[tuple[Term, ...], list[Action]] = {}
    for action in ban.banned:
        for target in action.targets:
            alone = structs.replace(action, targets=(target,))
            groups.setdefault(tuple(_command_requests(target)), []).append(alone)
    if sum(isinstance(asked[0], Name) for asked in groups) < 2:
        return [ban]
    return [structs.replace(ban, banned=merge(own), asked=asked) for asked, own in groups.items()]


def _requests(action: Action) -> list[Term]:
    """What a user would say to ask for it. Too many words only forgive; too few would accuse."""
    if action.verb is Verb.RUN:
        return [word for target in action.targets for word in _command_requests(target)]
    if action.verb is Verb.CREATE:
        is_prose = any(re.search(r"md\b|docs|README", str(each)) for each in action.targets)
        tests = ["test", *tools().also_asked_as["test"]] if Name("tests") in action.targets else []
        return [Name("document" if is_prose else "create"), *tests]
    if action.verb is Verb.DELETE:
        return [Name("delete")]
    texts = [each for each in action.conditions if each.field not in ("existing", "path")]
    names = [term for each in texts for term in each.values] or action.targets
    words = [_key_word(name).removesuffix("s") or _key_word(name) for name in names]
    if not all(words):
        raise UnclearError("cannot tell what asking for it would sound like")
    return [*words, *(each for word in words for each in tools().also_asked_as.get(word, ()))]


def _key_word(term: Term) -> str:
    if isinstance(term, Name):
        return term.word.replace("_", " ")
    if not isinstance(term, str):
        known = languages().construct.values()
        return next((each.request for each in known if Regex(each.regex) == term), "")
    name = PurePosixPath(term.rstrip("/*")).name.strip("*.")
    return "" if "{" in name else name.partition(".")[0].lower()


def _command_requests(command: Term) -> list[Term]:
    if not isinstance(command, str):
        return [_key_word(command), _key_word(command).removesuffix("s").removesuffix("er")]
    acts: list[tuple[int, list[Term]]] = [
        (len(known), [Name(act.request)] if act.request else [*act.asks])
        for act in tools().act.values()
        for known in act.commands
        if (act.request or act.asks) and starts_with(command, known)
    ]
    if acts:
        return max(acts, key=lambda match: match[0])[1]
    words = [word.strip("-./") for word in command.split() if re.search(r"\w\w", word)]
    telling = [word for word in words[1:] if word not in ("run", "create") and "<" not in word]
    others = [each for word in words for each in tools().also_asked_as.get(word, ())]
    return [*(telling or words), *others] or [command]


def escape_hatch(tokens: Tokens) -> Condition | None:
    for token in tokens:
        if token["literal"] and (found := _ASSIGNMENT.match(token.text)):
            return Condition("command", Operator.HAS, (found[0],))
    return None


def exempting(ban: Never, tokens: Tokens) -> Never:
    """ "Except `git stash list`", "except in tests"."""
    things = [thing for deed in read_deeds(tokens) for thing in (*deed.objects, *deed.places)]
    if not things:
        raise unread(tokens)
    actions = []
    for action in ban.banned:
        if action.verb in (Verb.SAY, Verb.CALL):
            raise unread(tokens)
        names = commands_of if action.verb is Verb.RUN else globs_of
        actions.append(sparing(action, tuple(name for thing in things for name in names(thing))))
    return structs.replace(ban, banned=tuple(actions))


def with_escape(ban: Never, hatch: Condition) -> Never:
    if any(action.verb is not Verb.RUN for action in ban.banned):
        raise UnclearError("has an escape hatch, but bans no command")
    return structs.replace(ban, escape=hatch)


def unless_flagged(ban: Never, tokens: Tokens) -> Never | None:
    """ "Never run `terraform destroy` without `-target`"."""
    words = [token for token in meaningful(tokens) if token["noun"] != "flag"]
    (action, *others), flag = ban.banned, words[0].text if len(words) == 1 else ""
    if others or action.verb is not Verb.RUN or not flag.startswith("-"):
        return None
    if not all(isinstance(target, str) for target in action.targets):
        return None
    flagged = tuple(command_pattern(f"{target} {flag}") for target in action.targets)
    return structs.replace(ban, banned=(sparing(action, flagged),))
