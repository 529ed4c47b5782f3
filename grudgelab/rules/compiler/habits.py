"""Stage 5, for how a command must be run: with a flag, or through a runner."""

import re
from itertools import pairwise

from msgspec import structs

from grudgelab.predicates.syntax import Action, Condition, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import read_deeds
from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.knowledge import Habit, tools
from grudgelab.rules.compiler.lexicon import normalise
from grudgelab.rules.compiler.literals import is_plain_command, sort_of, unversioned
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Token, Tokens, spell, starts_with
from grudgelab.rules.model import Kind


def habit_checks(clause: Clause) -> list[Check]:
    """ "Open pull requests as drafts", "always use `git commit -s`"."""
    words = meaningful(clause.body)
    if not words or any(link.kind != "purpose" for link in clause.links):
        return []
    insists = clause.mood in ("must", "only") or any(map(_is_sweeping, clause.body))
    insists |= bool(words[0]["habit"])
    if clause.mood not in (None, "must", "only"):
        return []
    spans = {name.text for token in words for name in (token, *token.gloss) if name["literal"]}
    named = None if words[1:] or clause.subject else words[0]["habit"]
    for name, habit in tools().habit.items():
        if name == named or _shows(clause.tokens, spans, habit, insists):
            return [_requiring(habit.flag, [habit.command])]
    if clause.subject:
        return []
    commanded = words[0]["verb"] in ("use", "run") and any(t["preposition"] for t in words)
    if (insists or commanded) and (checks := _runner_checks(words, insists)):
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


def _shows(tokens: Tokens, spans: set[str], habit: Habit, insists: bool) -> bool:
    """Every word is about the habit, and one of them or a code span tells which it is."""
    flags = (habit.flag, *habit.aliases)
    whole = {f"{habit.command} {flag}" for flag in flags}
    if not spans <= {*whole, *flags}:
        return False
    prose = [t for t in meaningful(tokens) if not (t["literal"] or t["mood"] or _is_sweeping(t))]
    said = set(normalise(spell(prose)).split())
    names_it = spans & whole or (insists and said & set(habit.telling.split()))
    return bool(said and names_it) and said <= {*habit.about.split(), *habit.telling.split()}


def _runner_checks(words: Tokens, insists: bool) -> list[Check]:
    """ "Always run `pytest` through `uv run`" bans it bare."""
    runner = next(
        (name for t in words for name in tools().runners if starts_with(t.text, name)), None
    )
    rest = [token for token in words if not (runner and starts_with(token.text, runner))]
    programs = [name for token in rest if (name := _wrapped(token))]
    if runner is None or not all(_only_connects(t) or _wrapped(t) or t["runnable"] for t in rest):
        return []
    shown = [t.text.removeprefix(runner).split() for t in words if starts_with(t.text, runner)]
    if all(each and not each[0].startswith(("<", "-", ".")) for each in shown):
        # "Run with `uv run pytest`" shows one command, and speaks of no other program.
        programs += [each[0] for each in shown if insists and each[0] in tools().wrapped]
    elif any(token["runnable"] or token["noun"] == "command" for token in rest) or not programs:
        programs += tools().run_by.get(runner, ())
    if not programs:
        return []
    return [Check(Kind.USE_X_NOT_Y, Never((run(*dict.fromkeys(programs)),), (run(runner),)))]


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
    """ "Use `gh` for all GitHub operations" bans the other ways to reach GitHub."""
    places = [token for link in clause.linked("place") for token in link.tokens]
    words = meaningful([*clause.body, *places])
    named = [token.text for token in words if token["literal"]]
    site = next((each for each in tools().site.values() if named == [each.program]), None)
    limited = clause.subject or any(link.kind not in ("rather", "place") for link in clause.links)
    if site is None or limited or clause.mood == "prefer" or words[0]["verb"] != "use":
        return []
    if not any(token["site"] for token in words) or any(t["soft"] or t["narrowing"] for t in words):
        return []
    others = (
        Action(
            Verb.CALL, ("WebFetch",), (), (Condition("url", Operator.HAS, (Regex(site.pages),)),)
        ),
        Action(Verb.CALL, (site.tools,)),
        run("curl", where=Condition("args", Operator.HAS, (Regex(site.api),))),
    )
    return [Check(Kind.TOOL_CHOICE, Never(others, (run(site.program),)))]


def _requiring(flag: str, commands: list[str]) -> Check:
    owners = tuple(dict.fromkeys(commands))
    action = Action(Verb.RUN, owners, tuple(f"{command} {flag}" for command in owners))
    if any(each.partition(" ")[0] in tools().passing_on for each in commands):
        absent = Condition("args", Operator.LACKS, (Regex(rf" -- .*{re.escape(flag)}"),))
        action = structs.replace(action, conditions=(absent,))
    return Check(Kind.FORBIDDEN_FLAG, Never((action,)))


def required_flag_checks(clause: Clause) -> list[Check]:
    """ "Always pass `--locked` to `uv run`", "all `kubectl` commands must use `--context`"."""
    insists = clause.mood == "must" or any(map(_is_sweeping, clause.body))
    if not insists or not any(token.text.startswith("-") for token in clause.body):
        return []
    body = [token for token in clause.body if token["verb"] != "write"]
    deeds = [*read_deeds(clause.subject), *read_deeds(body)]
    things = [thing for deed in deeds for thing in (*deed.objects, *deed.places)]
    flags = [each for each in things if each.token["literal"] and sort_of(each, None) == "flag"]
    if not flags or (flags[1:] and any(token["join"] == "or" for token in body)):
        return []
    occasions = clause.linked("if", "whenever", "place")
    things += [Thing(token) for link in occasions for token in _ran(link.tokens)]
    if any(link not in occasions and link.kind != "purpose" for link in clause.links):
        raise unread(clause.tokens)
    named = [thing for thing in things if thing not in flags]
    owners = [
        each for thing in named if thing.noun != "purpose" for each in commands_of(thing, "run")
    ]
    if named and not owners:
        raise unread(clause.tokens)
    return [_requiring(flag.token.text, owners or _usual_owners(flag.token.text)) for flag in flags]


def _usual_owners(flag: str) -> list[str]:
    if owners := [
        habit.command for habit in tools().habit.values() if flag in (habit.flag, *habit.aliases)
    ]:
        return owners
    raise UnclearError(f"does not say which command takes `{flag}`")


def _ran(tokens: Tokens) -> list[Token]:
    words = (token for token in meaningful(tokens) if not token["preposition"])
    return [token for token in words if token["verb"] not in ("run", "use")]


def base_checks(clause: Clause) -> list[Check]:
    """ "Open PRs against `develop`". With no `--base`, a transcript does not show the target."""
    words = meaningful([*clause.subject, *clause.body])
    about_prs = any(token["act"] == "open_pr" or token["channel"] == "pr" for token in words[:2])
    targets = [
        b for a, b in pairwise(words) if a["aiming"] and (b["branch"] or b["literal"] == "code")
    ]
    rest = [
        t
        for t in words
        if t not in targets and not t.roles.keys() & {"act", "channel", "aiming", "noun", "verb"}
    ]
    if (
        not about_prs
        or len(targets) != 1
        or rest
        or any(each.kind != "rather" for each in clause.links)
    ):
        return []
    other = Regex(rf"(?:--base[ =]|-B )(?!{re.escape(targets[0].text)}(?: |$))")
    elsewhere = run("gh pr create", where=Condition("args", Operator.HAS, (other,)))
    return [Check(Kind.FORBIDDEN_FLAG, Never((elsewhere,)))]
