"""Stage 5, for "X before Y" and "X after Y"."""

import re
from itertools import groupby, pairwise, takewhile

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, After, Before, Name, Term, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link, UnclearError, meaningful
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import Thing, read_deeds, unread, unread_limit
from grudgelab.rules.compiler.files import file_group, globs_of
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import (
    duty_pattern,
    is_command,
    is_incidental,
    sort_of,
)
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.tokens import Token, Tokens, code_span, tokenise, word
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

TIMES = ("before", "after", "whenever", "if", "finally")
_DOCUMENT = re.compile(r"\w[\w./-]*\.(?:md|rst|txt)")
_CODE_EDIT = (Action(Verb.EDIT, (Name("code"),)),)


def duty_checks(clause: Clause, topic: Topic) -> list[Check]:
    for link in clause.links:
        if link.kind not in (*TIMES, "purpose", "rather"):
            raise unread_limit(link.tokens)
    words = _by_its_means(_without_follow_up([*clause.subject, *clause.body]))
    if words and words[0]["verb"] == "read" and not clause.subject:
        return _reading_checks(words, clause, topic)
    if not clause.linked("before"):
        words, topic = _without_language(words, topic)
    passing = any(token["manner"] == "passing" for token in words)
    if not (passing or clause.mood == "must" or _commands_it(words)):
        raise unread(words)
    duties = _duties(words)
    before, after = clause.linked("before"), clause.linked(*TIMES[1:])
    # In "if you edit Go, run it before you finish", only a Go edit makes it due.
    after = [link for link in after if link.kind != "finally"] or after
    if before and after:
        raise UnclearError("is due before one thing, but only after another")
    trigger = merge(action for link in before or after for action in _moment(link, topic))
    if not after and not _uses_git(trigger) and (clause.mood != "must" or _is_setup(duties)):
        raise UnclearError("may be a step that is needed only once")
    if after:
        return [Check(Kind.REQUIRED_AFTER, After(duty, trigger)) for duty in duties]
    return [
        Check(Kind.REQUIRED_BEFORE, Before(duty, trigger, _staled_by(duty, trigger), passing))
        for duty in duties
    ]


def _by_its_means(tokens: Tokens) -> Tokens:
    """ "Regenerate the client with `make api`" is "run `make api`", and "format it" is "format"."""
    words = [token for token in tokens if token.text.lower() not in ("it", "them")]
    if not words or not words[0]["upkeep"]:
        return words
    deed = list(takewhile(lambda token: not (token["preposition"] or token["join"]), words))
    rest = words[len(deed) :]
    means = rest[1:] if rest and rest[0]["preposition"] == "with" else (*deed[-1].gloss, *rest)
    if len(means) != 1 or not is_command(means[0].text) or any(t["activity"] for t in deed):
        return words
    return [word("run"), *means]


def _reading_checks(words: Tokens, clause: Clause, topic: Topic) -> list[Check]:
    """ "Read `CONTRIBUTING.md` before opening a PR"."""
    named = meaningful(words)[1:]
    is_file = (
        len(named) == 1 and named[0]["literal"] == "code" and _DOCUMENT.fullmatch(named[0].text)
    )
    if not is_file or [link.kind for link in clause.links] != ["before"]:
        raise unread(words)
    trigger = _moment(structs.replace(clause.links[0], kind="after"), topic)
    duty = Action(Verb.READ, (named[0].text,))
    return [Check(Kind.REQUIRED_BEFORE, Before((duty,), trigger, (), False))]


def _commands_it(words: Tokens) -> bool:
    """ "Use X after Y" only says how, if one wants to."""
    return any(
        first["verb"] == "run" or first["doing"] or first["act"] or is_command(first.text)
        for first in meaningful(words)[:1]
    )


def _without_follow_up(tokens: Tokens) -> Tokens:
    """ "Run the linter and fix what it finds" can be checked as far as the linter."""
    for index, (join, token) in enumerate(pairwise(tokens)):
        is_step = token.roles.keys() & {"doing", "act", "literal"}
        if join["join"] in ("and", "comma") and token["imperative"] and not is_step:
            later = (i for i in range(index, len(tokens) - 1) if _starts_step(tokens[i : i + 2]))
            return [*tokens[:index], *tokens[next(later, len(tokens)) :]]
    return tokens


def _starts_step(pair: Tokens) -> bool:
    return pair[0]["join"] in ("and", "comma") and pair[1].text.lower() == "run"


def _staled_by(duty: Actions, trigger: Actions) -> Actions:
    """An edit outdates a test run before a commit, but not a `git pull` or a `terraform plan`."""
    return _CODE_EDIT if _uses_git(trigger) and not _uses_git(duty) else ()


def _uses_git(actions: Actions) -> bool:
    return all(str(target).startswith(("git ", "gh ")) for target in actions[0].targets)


def _is_setup(duties: list[Actions]) -> bool:
    return any(is_incidental(str(target)) for duty in duties for target in duty[0].targets)


def _duties(words: Tokens) -> list[Actions]:
    """Each thing to run, with the alternatives that would do as well."""
    joins = {token["join"] for token in words}
    if {"and", "or"} <= joins and "comma" not in joins:  # "Tests, and lint or typing"
        parts = groupby(words, lambda token: token["join"] == "and")
        return [duty for is_join, part in parts if not is_join for duty in _duties(list(part))]
    duties: list[list[Term]] = []
    for deed in read_deeds([_as_activity(token) for token in words], spare=("and",)):
        means = [place.token for place in deed.places if place.preposition == "with"]
        others = [p for p in deed.places if p.preposition != "with" and p.noun != "purpose"]
        if deed.verb not in (None, "run", "use") or others:
            raise unread(words)
        for thing in deed.objects:
            duties += _steps(thing, means)
    if not duties:
        raise unread(words)
    if "or" in joins:
        duties = [[term for duty in duties for term in duty]]
    return [(Action(Verb.RUN, tuple(dict.fromkeys(duty))),) for duty in duties]


def _as_activity(token: Token) -> Token:
    doing = token["doing"]
    return Token(token.text, token.start, {"activity": doing}, token.gloss) if doing else token


def _steps(thing: Thing, means: Tokens) -> list[list[Term]]:
    if activity := thing.token["activity"]:
        named = [step for token in (*thing.token.gloss, *means) for step in _commands(token)]
        return [[Name(activity), *(step for step in named if not _does_other(step, activity))]]
    if means:
        raise unread(means)
    if thing.token["act"]:
        return [list(commands_of(thing))]
    return [[step] for step in _commands(thing.token)]


def _does_other(command: str, activity: str) -> bool:
    """`make lint` in a fence under "run the tests" is no way to run them."""
    named = {token["activity"] for token in tokenise(command.rpartition(" ")[2])}
    return bool(named - {None, activity})


def _commands(token: Token) -> list[str]:
    steps = [step.strip() for step in token.text.split("&&")]
    if not token["literal"] or any(sort_of(Thing(code_span(s)), "run") != "command" for s in steps):
        raise unread([token])
    return [duty_pattern(step) for step in [s for s in steps if not is_incidental(s)] or steps]


def _moment(link: Link, topic: Topic) -> Actions:
    """The commands or edits that "before committing" or "after changing Go files" names."""
    if link.kind == "finally":
        if meaningful(_without_follow_up(link.tokens)):
            raise unread_limit(link.tokens)
        return (Action(Verb.EDIT, _within(file_group("code"), topic)),)
    actions: list[Action] = []
    for deed in read_deeds(_verb_first(_without_follow_up(link.tokens))):
        things = deed.objects or deed.places
        # What is merged has often been tested elsewhere, by CI.
        if (deed.objects and deed.places) or any(each.token["act"] == "merge" for each in things):
            raise unread_limit(link.tokens)
        if (
            deed.verb in ("edit", "write")
            and link.kind != "before"
            and (things or deed.verb == "edit")
        ):
            globs = tuple(glob for thing in things for glob in globs_of(thing))
            actions.append(Action(Verb.EDIT, _within(globs or file_group("code"), topic)))
        elif deed.verb == "delete" and things and link.kind != "before":
            actions.append(Action(Verb.DELETE, tuple(g for each in things for g in globs_of(each))))
        elif deed.verb in (None, "run", "use") and deed.objects and link.kind != "if":
            actions.append(
                run(*(each for thing in things for each in commands_of(thing, deed.verb)))
            )
        else:
            raise unread_limit(link.tokens)
    if not actions:
        raise unread_limit(link.tokens)
    return tuple(actions)


def _within(globs: tuple[Term, ...], topic: Topic) -> tuple[Term, ...]:
    """Under the heading "Rust", "after any change" means a change to Rust."""
    if globs != file_group("code"):
        return globs
    return topic.paths or file_group(topic.language or "code")


def _verb_first(tokens: Tokens) -> Tokens:
    """Read "any Go edit" and "`schema.ts` is changed" as "edit Go" and "edit `schema.ts`"."""
    idle = ("is", "are", "was", "were", "been", "make", "them")
    words = [token for token in tokens if token.text not in idle]
    words = [word("delete") if token["moving"] else token for token in words]
    named = meaningful(words)
    if not named or named[0]["verb"]:
        return words
    if named[-1]["verb"] != "edit" and named[-1]["files"] != "code":
        return words
    return [word("edit"), *(token for token in words if token is not named[-1])]


def _without_language(words: Tokens, topic: Topic) -> tuple[Tokens, Topic]:
    """ "Run `gofmt` on Go files after editing" is due after editing Go files."""
    known = languages().files
    for index, token in enumerate(words):
        if index and (name := token["files"]) and known[name].identifiers:
            start = index - (words[index - 1]["preposition"] == "on")
            return [*words[:start], *words[index + 1 :]], structs.replace(topic, language=name)
    return words, topic
