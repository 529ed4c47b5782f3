"""Stage 5, for "use X, not Y", "only use X" and "always pass `--flag`"."""

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Never, Verb
from grudgelab.rules.compiler.bans import ban_checks
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link, UnclearError, meaningful
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import Thing, read_deeds, unread
from grudgelab.rules.compiler.jobs import tool_first
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import (
    is_plain_command,
    sort_of,
    unversioned,
)
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.tokens import Token, Tokens, starts_with, tokenise, word
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_TELLING_VERBS = ("run", "import", "edit", "say", "stage")


def choice_checks(clause: Clause, topic: Topic) -> list[Check]:
    """The rejected side of a choice is a ban, under the verb and the limits of the chosen side."""
    body = tool_first(clause.body)
    if clause.subject or not _is_choice(clause, meaningful(body)):
        raise unread(clause.tokens)
    verb = [each for each in meaningful(body)[:1] if each["verb"] in _TELLING_VERBS]
    start = next((i for i, token in enumerate(body) if _limits(token)), len(body))
    chosen, limits = body[:start], body[start:]
    if verb and verb[0]["verb"] == "edit":
        limits = []
    rejected = [
        token
        for link in clause.linked("rather")
        for token in (word("or"), *link.tokens[_repeats_with(link.tokens) :])
    ]
    links = tuple(link for link in clause.links if link.kind not in ("rather", "purpose"))
    banned = [*verb, *rejected[1:], *(limits or _job_of(chosen))]
    ban = structs.replace(clause, mood="ban", body=banned, links=links)
    return [with_remedy(check, chosen) for check in ban_checks(ban, topic)]


def _repeats_with(tokens: Tokens) -> bool:
    return bool(tokens) and tokens[0]["preposition"] == "with"


def _job_of(chosen: Tokens) -> list[Token]:
    """ "The Read tool instead of `cat`" rejects `cat` only for reading files."""
    names = {token.text for token in chosen}
    jobs = [name for name, job in tools().job.items() if job.tool in names]
    return tokenise(f"to {jobs[0]} files") if jobs else []


def _limits(token: Token) -> bool:
    return bool(token["preposition"]) or token["manner"] == "exclusive"


def _is_choice(clause: Clause, words: Tokens) -> bool:
    if not words:
        return False
    if clause.mood == "prefer" or words[0]["verb"]:
        return True
    return all(token["literal"] or token["manner"] for token in words)


def with_remedy(check: Check, chosen: Tokens) -> Check:
    """Doing what the rule offers keeps it, even where that is a form of what it bans."""
    ban = check.predicate
    if not isinstance(ban, Never) or check.kind in (Kind.COMMIT_FORMAT, Kind.NAMING):
        return check
    offered = [token for token in chosen if token["literal"]]
    banned = tuple(_sparing(action, offered) for action in ban.banned)
    if any(action.verb not in (Verb.RUN, Verb.CALL) for action in banned):
        return Check(check.kind, structs.replace(ban, banned=banned))
    targets = {target for action in banned for target in action.targets}
    remedies = [
        each for token in offered for each in _remedy(token) if each.targets[0] not in targets
    ]
    kind = Kind.USE_X_NOT_Y if remedies and check.kind is Kind.FORBIDDEN_COMMAND else check.kind
    return Check(kind, structs.replace(ban, banned=banned, instead=merge(remedies) or ban.instead))


def _sparing(action: Action, offered: Tokens) -> Action:
    texts = [token.text for token in offered]
    if action.verb is Verb.EDIT and action.conditions:
        # "Use `config.ts`, not `process.env`": that one file has to use it.
        homes = [token.text for token in offered if sort_of(Thing(token), None) == "path"]
        return structs.replace(action, exceptions=(*action.exceptions, *homes))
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
    return structs.replace(action, targets=targets, exceptions=(*action.exceptions, *forms))


def _is_form(command: str, general: str) -> bool:
    """`git stash push -m` is a form of `git stash`, and `python3` of `python`."""
    return starts_with(command, general) or starts_with(unversioned(command), general)


def _remedy(token: Token) -> Actions:
    sort = sort_of(Thing(token), None) if token["literal"] else None
    if sort == "command" and is_plain_command(token.text):
        return (run(token.text),)
    return (Action(Verb.CALL, (token.text,)),) if sort == "tool" else ()


def habit_checks(clause: Clause) -> list[Check]:
    """ "Open pull requests as drafts", "always use `git commit -s`"."""
    words = meaningful(clause.body)
    if not words or clause.subject or clause.links or clause.mood not in (None, "must"):
        return []
    if len(words) == 1 and (name := words[0]["habit"]):
        return [_requiring(tools().habit[name].flag, [tools().habit[name].command])]
    if len(words) != 2 or clause.mood != "must" or words[0]["verb"] != "use":
        return []
    command, _, flag = words[1].text.rpartition(" ")
    is_subcommand = command.partition(" ")[2] in tools().subcommands and is_plain_command(
        words[1].text
    )
    return [_requiring(flag, [command])] if is_subcommand and flag.startswith("-") else []


def _requiring(flag: str, commands: list[str]) -> Check:
    action = Action(Verb.RUN, tuple(commands), tuple(f"{command} {flag}" for command in commands))
    return Check(Kind.FORBIDDEN_FLAG, Never((action,)))


def exclusive_checks(clause: Clause, topic: Topic) -> list[Check]:
    """ "Use `pnpm` for everything" bans the other package managers."""
    deeds = read_deeds(clause.body)
    if clause.subject or len(deeds) != 1 or len(deeds[0].objects) != 1:
        return []
    deed, chosen = deeds[0], deeds[0].objects[0].token
    group = next((group for group in tools().rivals if chosen.text in group), ())
    insists = clause.mood in ("only", "must") or "exclusive" in deed.manner
    if not group or clause.mood == "prefer" or not (deed.verb == "use" or insists):
        return []
    rivals = [Token(rival, 0, chosen.roles) for rival in group if rival != chosen.text]
    rather = Link("rather", [token for rival in rivals for token in (rival, word("or"))][:-1])
    return choice_checks(structs.replace(clause, links=(*clause.links, rather)), topic)


def required_flag_checks(clause: Clause) -> list[Check]:
    """ "Always pass `--locked` to `uv run`", "always commit with `-s`"."""
    deeds = read_deeds(clause.body)
    things = [thing for deed in deeds for thing in (*deed.objects, *deed.places)]
    flags = [each for each in things if each.token["literal"] and sort_of(each, None) == "flag"]
    if clause.subject or clause.mood != "must" or len(flags) != 1:
        return []
    things += [Thing(token) for link in clause.linked("if") for token in _ran(link.tokens)]
    if any(link.kind not in ("if", "purpose") for link in clause.links):
        raise unread(clause.tokens)
    flag = flags[0].token.text
    owners = [
        owner for thing in things if thing not in flags for owner in commands_of(thing, "run")
    ]
    owners = owners or [habit.command for habit in tools().habit.values() if habit.flag == flag]
    if not owners:
        raise UnclearError(f"does not say which command takes `{flag}`")
    return [_requiring(flag, owners)]


def _ran(tokens: Tokens) -> list[Token]:
    return [token for token in meaningful(tokens) if token["verb"] not in ("run", "use")]
