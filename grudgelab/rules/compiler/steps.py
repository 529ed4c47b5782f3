"""What a duty asks to be run: "the tests and `make lint`", "regenerate with `make api`"."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from grudgelab.predicates.syntax import Action, Actions, Name, Term, Verb
from grudgelab.rules.compiler.errors import unread
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import (
    duty_pattern,
    is_command,
    is_incidental,
    sort_of,
    without_decoration,
)
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Token, Tokens, code_span, starts_with, tokenise

_LEADS_TO_COMMAND = ("run", "use")


def steps_named(words: Tokens) -> list[Actions]:
    """Each thing to run, with the alternatives that would do as well."""
    joins = {token["join"] for token in words}
    if {"and", "or"} <= joins and "comma" not in joins:  # "Tests, and lint or typing"
        parts = groupby(words, lambda token: token["join"] == "and")
        return [step for is_join, part in parts if not is_join for step in steps_named(list(part))]
    if any(token["soft"] or token["mood"] in BANS for token in words):
        raise unread(words)
    steps: list[list[Term]] = []
    for is_join, group in groupby(words, lambda token: bool(token["join"])):
        found = [] if is_join else _item_steps(list(group))
        if not (found or is_join) and "or" in joins:
            raise unread(words)  # The unknown alternative may have been taken.
        steps += found
    if not steps:
        raise unread(words)
    if "or" in joins:
        steps = [[term for step in steps for term in step]]
    return list(dict.fromkeys((Action(Verb.RUN, tuple(dict.fromkeys(step))),) for step in steps))


def _item_steps(item: Tokens) -> list[list[Term]]:
    """One item of a list. The words around a command only say what it is for."""
    activities = [name for token in item if (name := token["doing"] or token["activity"])]
    commands = [each for token in _run_in(item) for each in _commands(token)]
    # A second form of the first command only shows how to run it.
    commands[1:] = [each for each in commands[1:] if not starts_with(each, commands[0])]
    words = [token for token in meaningful(item) if not token["manner"]]
    if commands:
        first = next(index for index, token in enumerate(item) if token.gloss or token["literal"])
        named_first = [t["doing"] or t["activity"] for t in item[: first + 1]]
        activity = next(filter(None, named_first), "") if len(set(activities)) == 1 else ""
        if activity and (own := [each for each in commands if not _does_other(each, activity)]):
            return [[Name(activity), *own]]
        return [[command] for command in commands]
    plain = [token for token in takewhile(_is_no_purpose, words) if not _only_insists(token)]
    if len(plain) == 1 and activities:
        return [[Name(activities[0])]]
    if len(plain) == 1 and (act := plain[0]["act"]) and not any(t.text == "on" for t in words):
        return [list(tools().act[act].commands)]
    return []


def _is_no_purpose(token: Token) -> bool:
    return token["preposition"] not in ("to", "for", "on")


def _only_insists(token: Token) -> bool:
    is_step = token["doing"] or token["activity"] or token["act"]
    return not is_step and bool(token["verb"] in _LEADS_TO_COMMAND or token["thorough"])


def _run_in(item: Tokens) -> Iterator[Token]:
    """The code spans of an item that stand where something to run would."""
    before: Token | None = None
    for token in meaningful(item):
        if before is not None and before.text == "to" and token["verb"] == "run":
            return  # "Leave it ready for others to run `a`"
        is_means = before is not None and before["preposition"] == "with"
        is_object = before is None or (
            before["verb"] in _LEADS_TO_COMMAND
            or before["thorough"]
            or before["manner"] == "passing"
        )
        says_run = before is not None and (
            before["verb"] == "run" or before.text.endswith("running")
        )
        says_run &= token["literal"] != "quote"
        if token["literal"] and (is_means or is_object) and (says_run or _starts_command(token)):
            yield token
        elif token.gloss and not token["literal"]:
            # Of several examples, any one might do.
            if token.gloss[1:] and token.gloss[0]["example"]:
                raise unread([token])
            yield from filter(_starts_command, token.gloss)
        before = token


def _starts_command(token: Token) -> bool:
    return is_command(without_decoration(token.text).partition(" &&")[0])


def _does_other(command: str, activity: str) -> bool:
    """`make lint` in a fence under "run the tests" is no way to run them."""
    named = {token["activity"] for token in tokenise(command.rpartition(" ")[2])}
    return bool(named - {None, activity})


def _commands(token: Token) -> list[str]:
    steps = [
        re.sub(r" (?:2>&1|\||-\w+ ['\"]).*", "", step.strip()) for step in token.text.split("&&")
    ]
    if token.text in tools().needs_task:
        return []
    if any(sort_of(Thing(code_span(step)), "run") != "command" for step in steps):
        raise unread([token])
    return [duty_pattern(step) for step in [s for s in steps if not is_incidental(s)] or steps]
