"""Deeds that run something, as actions."""

import re

from grudgelab.predicates.syntax import (
    Action,
    Actions,
    Condition,
    Name,
    Operator,
    Regex,
    Term,
    Verb,
)
from grudgelab.rules.compiler.deeds import Deed
from grudgelab.rules.compiler.errors import unread
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import command_pattern, is_command, sort_of
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Token, starts_with

_PUSH_OF_CURRENT_BRANCH = Regex(r"\bgit push(?: +-\S+)*(?: +origin(?: +HEAD)?)? *(?:$|[;&|]|\d?>)")


def run(*commands: str, where: Condition | None = None) -> Action:
    return Action(Verb.RUN, commands, conditions=(where,) if where else ())


def uses_git(actions: Actions) -> bool:
    return all(str(target).startswith(("git ", "gh ")) for target in actions[0].targets)


def commands_of(thing: Thing, verb: str | None = None) -> tuple[str, ...]:
    """The command patterns that an English act or a literal command stands for."""
    if act := thing.token["act"]:
        return tools().act[act].commands
    if not thing.token["literal"] or sort_of(thing, verb) != "command":
        raise unread([thing.token])
    text = thing.token.text
    if (":" in text and " " not in text) or text in tools().script_names:
        return tuple(f"{runner} {text}" for runner in tools().task_runners)
    return (command_pattern(text),)


def command_actions(thing: Thing, deed: Deed) -> Actions:
    commands = commands_of(thing, deed.verb)
    if thing.token["act"] and thing.token.gloss:
        commands = _commands_in_gloss(thing.token) or commands
    places = [place for place in deed.places if place.token.text.lower() != "bash"]
    if not places:
        act = tools().act.get(thing.token["act"] or "")
        shown = (
            (Condition("command", Operator.HAS, (Regex(act.line),)),) if act and act.line else ()
        )
        return (Action(Verb.RUN, commands, act.exceptions if act else (), shown),)
    if all(map(_is_with_flag, places)):
        return (run(*(_with_flag(each, place) for each in commands for place in places)),)
    if all(_is_branch(place) for place in places):
        return _on_branches(commands, places)
    raise unread([place.token for place in places])


def flag_actions(flag: Thing, deed: Deed) -> Actions:
    owners = [each for place in deed.places for each in commands_of(place)]
    # In "`git push --force` or `-f`", the flag goes with the command before it.
    beside = [each.token.text for each in deed.objects if is_command(each.token.text)]
    known = flag.token.text in tools().flag_owners
    owners = owners or [
        command_pattern(each).partition(" -")[0] for each in beside if " -" in each and not known
    ]
    # In "`--no-verify` or `--no-hooks`", a flag that we do not know goes with one that we do.
    # A letter means something else to each command.
    flags = (flag, *deed.objects) if flag.token.text.startswith("--") else (flag,)
    listed = (tools().flag_owners.get(each.token.text) for each in flags)
    owners = owners or list(next(filter(None, listed), ()))
    if not owners:
        raise unread([flag.token])
    return (run(*(_with_flag(owner, flag) for owner in owners)),)


def activity_actions(thing: Thing, deed: Deed) -> Actions:
    token = thing.token
    flags = [place.token.text for place in deed.places if _is_with_flag(place)]
    if deed.verb == "run" and token["activity"] and flags and len(flags) == len(deed.places):
        given = Regex(rf"(?<!\S)(?:{'|'.join(map(re.escape, flags))})(?!\S)")
        where = Condition("args", Operator.HAS, (given,))
        return (Action(Verb.RUN, (Name(token.roles["activity"]),), conditions=(where,)),)
    is_verb = deed.verb is None and token["doing"] and not token.text.endswith("s")
    if not (deed.verb == "run" or is_verb) or deed.places:
        raise unread([token])
    named = _commands_in_gloss(token)
    if token.gloss and not named:
        raise unread([token])
    return (Action(Verb.RUN, named or (Name(token["activity"] or token.roles["doing"]),)),)


def pipe_actions(source: Thing, deed: Deed) -> Actions:
    """ "Never pipe the tests into `tail`"."""
    filters = [place.token.text for place in deed.places]
    if not filters or not tools().programs.issuperset(filters):
        raise unread([source.token])
    if source.token["activity"] == "tests":
        targets: tuple[Term, ...] = (Name("tests"),)
        ending = "test|spec|jest"
    else:
        targets = commands_of(source, "run")
        ending = "|".join(re.escape(str(command).split()[-1]) for command in targets)
    piped = Regex(rf"(?:{ending})(?:[^|;&\n]|>&)*\|&? *(?:{'|'.join(filters)})\b")
    return (Action(Verb.RUN, targets, conditions=(Condition("command", Operator.HAS, (piped,)),)),)


def tool_actions(thing: Thing, deed: Deed) -> Actions:
    if deed.places:
        raise unread([thing.token])
    return (Action(Verb.CALL, (thing.token.text,)),)


def _commands_in_gloss(token: Token) -> tuple[str, ...]:
    shown = (name for name in token.gloss if is_command(name.text))
    return tuple(command for name in shown for command in commands_of(Thing(name)))


def _is_with_flag(place: Thing) -> bool:
    return place.preposition == "with" and sort_of(place, None) == "flag"


def _is_branch(place: Thing) -> bool:
    named = place.token["branch"] or place.token.text in tools().branch or place.noun == "branch"
    return bool(named) and place.preposition in ("on", "to", "in")


def _on_branches(commands: tuple[str, ...], places: list[Thing]) -> Actions:
    branches = [place.token["branch"] or place.token.text for place in places]
    current = Condition("branch", Operator.EQUALS, (branches[0],))
    if len(branches) > 1:
        named = "|".join(map(re.escape, branches))
        current = Condition("branch", Operator.HAS, (Regex(f"^(?:{named})$"),))
    if all(starts_with(command, "git push") for command in commands):
        refs = [ref for branch in branches for ref in (branch, f"HEAD:{branch}")]
        unnamed = Condition("command", Operator.HAS, (_PUSH_OF_CURRENT_BRANCH,))
        return (
            run(*(f"{command} * {ref}" for command in commands for ref in refs)),
            Action(Verb.RUN, commands, conditions=(current, unnamed)),
        )
    if all(starts_with(command, "git commit") for command in commands):
        return (run(*commands, where=current),)
    if "git merge" in commands and all(place.preposition != "on" for place in places):
        return (run("git merge", where=current), run("gh pr merge"))
    raise unread([place.token for place in places])


def _with_flag(command: str, flag: Thing) -> str:
    return command if flag.token.text in command.split() else f"{command} {flag.token.text}"
