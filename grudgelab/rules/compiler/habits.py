"""Stage 5, for how a command must be run: with a flag, or through a runner."""

from grudgelab.predicates.syntax import Action, Condition, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, UnclearError, meaningful
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import Thing, read_deeds, unread
from grudgelab.rules.compiler.knowledge import Habit, tools
from grudgelab.rules.compiler.lexicon import normalise
from grudgelab.rules.compiler.literals import is_plain_command, sort_of, unversioned
from grudgelab.rules.compiler.tokens import Token, Tokens, spell
from grudgelab.rules.model import Kind


def habit_checks(clause: Clause) -> list[Check]:
    """ "Open pull requests as drafts", "always use `git commit -s`"."""
    words = meaningful(clause.body)
    if not words or clause.subject or clause.links:
        return []
    insists = clause.mood in ("must", "only") or any(map(_is_sweeping, clause.body))
    if clause.mood not in (None, "must", "only"):
        return []
    spans = {name.text for token in words for name in (token, *token.gloss) if name["literal"]}
    named = None if words[1:] else words[0]["habit"]
    for name, habit in tools().habit.items():
        if name == named or (spans and _shows(words, spans, habit)):
            return [_requiring(habit.flag, [habit.command])]
    if insists and (checks := _runner_checks(words)):
        return checks
    if len(words) != 2 or clause.mood != "must" or words[0]["verb"] != "use":
        return []
    command, _, flag = words[1].text.rpartition(" ")
    is_subcommand = command.partition(" ")[2] in tools().subcommands and is_plain_command(
        words[1].text
    )
    return [_requiring(flag, [command])] if is_subcommand and flag.startswith("-") else []


def _is_sweeping(token: Token) -> bool:
    return token["manner"] == "exclusive" or token.text.lower() in ("all", "every")


def _shows(words: Tokens, spans: set[str], habit: Habit) -> bool:
    """ "Open as draft (`gh pr create --draft`)" names the habit loosely and then shows it."""
    if not spans <= {f"{habit.command} {flag}" for flag in (habit.flag, *habit.aliases)}:
        return False
    said = normalise(spell([token for token in words if not token["literal"]])).split()
    return bool(said) and set(said) <= set(habit.about.split())


def _runner_checks(words: Tokens) -> list[Check]:
    """ "Always run `pytest` through `uv run`" bans it bare."""
    runners = [token.text for token in words if token.text in tools().runners]
    programs = [name for token in words if (name := _wrapped(token))]
    rest = [token for token in words if token.text not in runners and not _wrapped(token)]
    if len(runners) != 1 or not programs or not all(map(_only_connects, rest)):
        return []
    return [Check(Kind.USE_X_NOT_Y, Never((run(*dict.fromkeys(programs)),), (run(*runners),)))]


def _wrapped(token: Token) -> str | None:
    name = unversioned(token.text.lower())
    return name if name in tools().wrapped else None


def _only_connects(token: Token) -> bool:
    return (
        token["verb"] in ("run", "use")
        or token["noun"] in ("command", "tool")
        or token["preposition"] in ("with", "to", "for")
        or token["manner"] == "exclusive"
        or token["shape"] == "prefix"
    )


def site_checks(clause: Clause) -> list[Check]:
    """ "Use `gh` for all GitHub operations" bans fetching the pages that `gh` would show."""
    if not any("site" in token.roles for token in clause.body):
        return []
    rest = [token for token in meaningful(clause.body) if not _only_connects(token)]
    site = tools().site.get(rest[-1]["site"] or "") if len(rest) == 2 else None
    limited = clause.subject or any(link.kind != "rather" for link in clause.links)
    if site is None or rest[0].text != site.program or limited or clause.mood == "prefer":
        return []
    on_site = Condition("url", Operator.HAS, (Regex(site.pages),))
    fetching = Action(Verb.CALL, ("WebFetch",), conditions=(on_site,))
    return [Check(Kind.TOOL_CHOICE, Never((fetching,), (run(site.program),)))]


def _requiring(flag: str, commands: list[str]) -> Check:
    action = Action(Verb.RUN, tuple(commands), tuple(f"{command} {flag}" for command in commands))
    return Check(Kind.FORBIDDEN_FLAG, Never((action,)))


def required_flag_checks(clause: Clause) -> list[Check]:
    """ "Always pass `--locked` to `uv run`", "always commit with `-s`"."""
    if clause.mood != "must" or not any(token.text.startswith("-") for token in clause.body):
        return []
    deeds = read_deeds(clause.body)
    things = [thing for deed in deeds for thing in (*deed.objects, *deed.places)]
    flags = [each for each in things if each.token["literal"] and sort_of(each, None) == "flag"]
    if clause.subject or len(flags) != 1:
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
