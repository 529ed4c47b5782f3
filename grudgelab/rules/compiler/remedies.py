"""What a rule offers in place of the thing that it bans. Doing that keeps the rule."""

import re

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Condition, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check, banned_targets
from grudgelab.rules.compiler.commands import run
from grudgelab.rules.compiler.files import sparing
from grudgelab.rules.compiler.literals import is_command, is_plain_command, sort_of, unversioned
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Token, Tokens, starts_with
from grudgelab.rules.model import Kind


def with_remedy(check: Check, chosen: Tokens) -> Check:
    """Doing what the rule offers keeps it, even where that is a form of what it bans."""
    ban = check.predicate
    if not isinstance(ban, Never) or check.kind in (Kind.COMMIT_FORMAT, Kind.NAMING):
        return check
    offered = [token for token in chosen if token["literal"]]
    banned = tuple(_sparing(action, offered) for action in ban.banned)
    if any(action.verb not in (Verb.RUN, Verb.CALL) for action in banned):
        return structs.replace(check, predicate=structs.replace(ban, banned=banned))
    targets = {target for action in banned for target in action.targets}
    remedies = [
        each for token in offered for each in _remedy(token) if each.targets[0] not in targets
    ]
    kind = Kind.USE_X_NOT_Y if remedies and check.kind is Kind.FORBIDDEN_COMMAND else check.kind
    ban = structs.replace(ban, banned=banned, instead=merge(remedies) or ban.instead)
    return Check(kind, ban, left_out=check.left_out)


def sparing_forms(check: Check, mentioned: Tokens) -> Check:
    """ "Doc tests still need `cargo test --doc`" takes that form out of a ban on `cargo test`."""
    ban = check.predicate
    names = [token for token in mentioned if token["literal"] == "code" and " " in token.text]
    if not isinstance(ban, Never) or any(
        each.verb is not Verb.RUN or each.conditions for each in ban.banned
    ):
        return check
    forms = [
        name for name in names if any(_is_form(name.text, each) for each in banned_targets([check]))
    ]
    return structs.replace(
        check,
        predicate=structs.replace(ban, banned=tuple(_sparing(each, forms) for each in ban.banned)),
    )


def _sparing(action: Action, offered: Tokens) -> Action:
    texts = [token.text for token in offered]
    if action.verb is Verb.EDIT and action.conditions:
        # "Use `config.ts`, not `process.env`": that one file has to use it.
        homes = [token.text for token in offered if _is_home(token)]
        homes += [f"**/{text[2:]}*" for text in texts if re.fullmatch(r"@/[\w/-]+", text)]
        return sparing(_without_remedies(action, texts), tuple(homes))
    if action.verb is not Verb.RUN:
        return action
    kept = [each for each in action.targets if str(each).rpartition(" ")[2] not in texts]
    targets = tuple(kept) or action.targets
    forms = [
        text
        for text in texts
        if text not in targets
        and is_plain_command(text)
        and any(_is_form(text, str(t)) for t in targets)
    ]
    # The shell reader sees through `builtin cd`, so only the line as typed tells it from `cd`.
    typed = [t for t in texts if t.rpartition(" ")[2] in targets and " " in t and not is_command(t)]
    unless = (Condition("command", Operator.LACKS, tuple(typed)),) if typed else ()
    return structs.replace(
        action,
        targets=targets,
        exceptions=tuple(dict.fromkeys((*action.exceptions, *forms))),
        conditions=(*action.conditions, *unless),
    )


def _without_remedies(action: Action, remedies: list[str]) -> Action:
    """ "`now(UTC)`, not `now()`" bans the call only where it has no arguments."""
    *others, text = action.conditions
    values = tuple(
        Regex(rf"{re.escape(value)}\(\s*\)")
        if isinstance(value, str)
        and any(re.search(rf"{re.escape(value)}\([^)]", each) for each in remedies)
        else value
        for value in text.values
    )
    return structs.replace(action, conditions=(*others, structs.replace(text, values=values)))


def _is_home(token: Token) -> bool:
    is_marked = token["literal"] == "code" or "." in token.text  # Unlike "async/await".
    return is_marked and sort_of(Thing(token), None) == "path"


def _is_form(command: str, general: str) -> bool:
    """`git stash push -m` is a form of `git stash`, and `python3` of `python`."""
    words, wanted = unversioned(command).split(), general.split()
    has_flags = words[:2] == wanted[:2] and set(wanted) < set(words)
    return starts_with(command, general) or starts_with(unversioned(command), general) or has_flags


def _remedy(token: Token) -> Actions:
    sort = sort_of(Thing(token), None) if token["literal"] else None
    if sort == "command" and is_plain_command(token.text):
        return (run(token.text),)
    return (Action(Verb.CALL, (token.text,)),) if sort == "tool" else ()
