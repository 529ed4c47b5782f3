"""Stage 5, for "X before Y" and "X after Y"."""

from grudgelab.predicates.syntax import Action, Actions, After, Before, Name, Term, Verb
from grudgelab.rules.compiler.bans import merge, unread_link
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link, UnclearError, meaningful
from grudgelab.rules.compiler.commands import commands_of, run
from grudgelab.rules.compiler.deeds import Thing, read_deeds, unread
from grudgelab.rules.compiler.files import file_group, globs_of
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import duty_pattern, sort_of, starts_with
from grudgelab.rules.compiler.tokens import Token, Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

TIMES = ("before", "after", "whenever", "if")
_CODE_EDIT = (Action(Verb.EDIT, (Name("code"),)),)


def duty_checks(clause: Clause, topic: Topic) -> list[Check]:
    for link in clause.links:
        if link.kind not in (*TIMES, "purpose", "rather"):
            raise unread_link(link)
    words = [*clause.subject, *clause.body]
    duties = _duties(words, instructed=clause.mood == "must" or clause.opener == "colon")
    before, after = clause.linked("before"), clause.linked("after", "whenever", "if")
    edits = merge(action for link in after for action in _moment(link, topic))
    if not before:
        return [Check(Kind.REQUIRED_AFTER, After(duty, edits)) for duty in duties]
    if after:
        raise UnclearError("is due before one thing only after another")
    trigger = merge(action for link in before for action in _moment(link, topic))
    if any(action.verb is not Verb.RUN for action in trigger):
        raise unread_link(before[0])
    passing = any(token["manner"] == "passing" for token in words)
    return [
        Check(Kind.REQUIRED_BEFORE, Before(duty, trigger, _staled_by(duty, trigger), passing))
        for duty in duties
    ]


def _staled_by(duty: Actions, trigger: Actions) -> Actions:
    """An edit outdates a test run before a commit, but not a `git pull` or a `terraform plan`."""
    inspects = any(str(target).startswith("git ") for target in duty[0].targets)
    publishes = all(str(target).startswith(("git ", "gh ")) for target in trigger[0].targets)
    return _CODE_EDIT if publishes and not inspects else ()


def _duties(words: Tokens, *, instructed: bool) -> list[Actions]:
    """Each thing to run, with the alternatives that would do as well."""
    tokens = [_as_activity(token) for token in words if token["manner"] != "passing"]
    duties: list[list[Term]] = []
    for deed in read_deeds(tokens):
        if deed.verb not in (None, "run", "use"):
            raise unread(words)
        named = [place for place in deed.places if place.preposition == "with"]
        if any(place.noun != "purpose" and place not in named for place in deed.places):
            raise unread([place.token for place in deed.places])
        for thing in deed.objects:
            means = [*thing.token.gloss, *(place.token for place in named)]
            steps = _steps(thing, means)
            duties += steps
    first = meaningful(words)[:1]
    passing = any(token["manner"] == "passing" for token in words)
    if not duties or not (
        instructed or passing or first[0].roles.keys() & {"verb", "doing", "act", "literal"}
    ):
        raise unread(words)
    if any(token["join"] == "or" for token in words):
        duties = [[term for duty in duties for term in duty]]
    return [(Action(Verb.RUN, tuple(dict.fromkeys(duty))),) for duty in duties]


def _as_activity(token: Token) -> Token:
    doing = token["doing"]
    return Token(token.text, token.start, {"activity": doing}, token.gloss) if doing else token


def _steps(thing: Thing, means: Tokens) -> list[list[Term]]:
    if activity := thing.token["activity"]:
        return [[Name(activity), *(step for token in means for step in _commands(token))]]
    if means and not thing.token.gloss:
        raise unread(means)
    if thing.token["act"]:
        return [list(commands_of(thing))]
    return [[step] for step in _commands(thing.token)]


def _commands(token: Token) -> list[str]:
    steps = [step.strip() for step in token.text.split("&&")]
    if not token["literal"] or any(
        sort_of(Thing(Token(s, 0, token.roles)), "run") != "command" for s in steps
    ):
        raise unread([token])
    if any(step.startswith("cd ") for step in steps) and len(steps) == 1:
        raise unread([token])
    needed = [s for s in steps if not any(starts_with(s, each) for each in tools().incidental)]
    return [duty_pattern(step) for step in needed or steps]


def _moment(link: Link, topic: Topic) -> Actions:
    """The commands or edits that "before committing" or "after changing Go files" names."""
    actions: list[Action] = []
    for deed in read_deeds(_verb_first(link.tokens)):
        things = deed.objects or deed.places
        if deed.objects and deed.places:
            raise unread_link(link)
        if deed.verb in ("edit", "write") and link.kind != "before":
            globs = tuple(glob for thing in things for glob in globs_of(thing))
            actions.append(Action(Verb.EDIT, _within(globs or file_group("code"), topic)))
        elif deed.verb in (None, "run", "use") and deed.objects and link.kind != "if":
            actions.append(run(*(each for thing in things for each in commands_of(thing, "run"))))
        else:
            raise unread_link(link)
    if not actions:
        raise unread_link(link)
    return tuple(actions)


def _within(globs: tuple[Term, ...], topic: Topic) -> tuple[Term, ...]:
    """Under the heading "Rust", "after any change" means a change to Rust."""
    if globs != file_group("code"):
        return globs
    return topic.paths or file_group(topic.language or "code")


def _verb_first(tokens: Tokens) -> Tokens:
    """Read "any Go edit" and "`schema.ts` is changed" as "edit Go" and "change `schema.ts`"."""
    words = [token for token in tokens if token.text not in ("is", "are", "been")]
    named = meaningful(words)
    if not named or named[0]["verb"]:
        return words
    if named[0]["files"] == "code" and len(named) == 1:
        return [Token("edit", 0, {"verb": "edit"})]
    if named[-1]["verb"] != "edit" and named[-1]["files"] != "code":
        return words
    subject = [_as_language(token) for token in words if token is not named[-1]]
    return [Token("edit", 0, {"verb": "edit"}), *subject]


def _as_language(token: Token) -> Token:
    return Token("Go", 0, {"files": "go"}) if token.text == "go" else token
