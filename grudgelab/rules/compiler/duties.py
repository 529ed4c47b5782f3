"""Stage 5, for "X before Y" and "X after Y"."""

import re
from itertools import takewhile

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, After, Before, Name, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.commands import uses_git
from grudgelab.rules.compiler.errors import UnclearError, unread, unread_limit
from grudgelab.rules.compiler.files import globs_of
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import is_command, is_incidental
from grudgelab.rules.compiler.merging import merge
from grudgelab.rules.compiler.moments import (
    editing_code,
    is_finish,
    moment,
    split_commit_of,
    with_means_in_body,
    without_follow_up,
)
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.steps import steps_named
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Tokens, word
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

TIMES = ("before", "after", "whenever", "if", "finally")
_DOCUMENT = re.compile(r"[\w.][\w./-]*\.(?:md|mdc|rst|txt)")
_TOOL = re.compile(r"[a-z]+(?:_+[a-z]+)+")
_CODE_EDIT = (Action(Verb.EDIT, (Name("code"),)),)


def duty_checks(clause: Clause, topic: Topic) -> list[Check]:
    clause = with_means_in_body(clause)
    links = [each for link in clause.links for each in split_commit_of(link)]
    for link in links:
        if link.kind not in (*TIMES, "purpose", "rather") and not (
            link.kind == "place" and _without_scope(link.tokens)[1]
        ):
            raise unread_limit(link.tokens)
    before = [link for link in links if link.kind == "before" and not is_finish(link)]
    after = [link for link in links if link.kind in TIMES and link not in before]
    # In "if you edit Go, run it before you finish", only a Go edit makes it due.
    after = [link for link in after if not is_finish(link)] or ([] if before else after)
    words: Tokens = [
        t for t in without_follow_up([*clause.subject, *clause.body]) if not t["pronoun"]
    ]
    if not (before or after) or not meaningful(words):
        raise unread(clause.tokens)
    first = meaningful(words)[0]
    if (
        (first["verb"] == "read" or first["studying"])
        and not clause.subject
        and any(_DOCUMENT.fullmatch(t.text) for t in words)
    ):
        return _reading_checks(words, before, after, topic)
    if first["verb"] == "use" and not clause.linked("before", "after", "finally"):
        raise unread(words)  # "When editing, use X" says how to edit.
    if calls := _calls(words):
        return _call_checks(calls, before, after, topic)
    words, scope = _without_scope(
        [*words, *(t for link in clause.linked("place") for t in link.tokens)]
    )
    if scope and (not after or _moments(after, Topic()) == _CODE_EDIT):
        after = [scope]
    passing = any(token["manner"] == "passing" for token in words)
    is_gate = first["verb"] == "use" and bool(before or clause.linked("finally"))
    insists = clause.mood == "must" or passing or is_gate or is_checklist_item(clause)
    duties = _updates(words) or _steps(words, insists)
    edits = _moments(after, topic)
    if not before:
        return [Check(Kind.REQUIRED_AFTER, After(duty, edits)) for duty in duties]
    trigger = _moments(before, topic)
    if not uses_git(trigger) and (clause.mood != "must" or _is_setup(duties)):
        raise UnclearError("may be a step that is needed only once")
    if not edits and uses_git(trigger) and (editing_code(topic),) != _CODE_EDIT:
        edits = (editing_code(topic),)  # Under "Frontend", a backend commit owes nothing.
    if trigger in duties:
        raise UnclearError("lists steps, of which the occasion is one")
    since = [edits or _staled_by(duty, trigger) for duty in duties]
    return [
        Check(Kind.REQUIRED_BEFORE, Before(duty, trigger, stale, passing, bool(edits)))
        for duty, stale in zip(duties, since, strict=True)
    ]


def is_checklist_item(clause: Clause) -> bool:
    """Below "Before committing", "no warnings (`cargo build`)" names what to run."""
    is_due = any(link.fronted for link in clause.linked("before", "finally"))
    last = [*clause.subject, *clause.body][-1:]
    shown = [name for token in last if not token["literal"] for name in token.gloss]
    bans_it = any(token["verb"] in ("run", "use") or token["act"] for token in clause.body)
    return is_due and len(shown) == 1 and is_command(shown[0].text) and not bans_it


def _moments(links: list[Link], topic: Topic) -> Actions:
    return merge(action for link in links for action in moment(link, topic))


def _moments_or_edits(before: list[Link], topic: Topic) -> Actions:
    """A check cannot fall due before an edit, but reading or calling a tool can."""
    return _moments([structs.replace(link, kind="after") for link in before], topic)


def _steps(words: Tokens, insists: bool) -> list[Actions]:
    """ "Use X after Y" only says how, if one wants to, and "X runs after Y" describes."""
    first = meaningful(words)[0]
    names_step = first["doing"] or first["act"] or is_command(first.text) or first["activity"]
    is_order = first["verb"] == "run" and first.text.lower() in ("run", "execute", "rerun")
    commands = first["verb"] == "run" or first["upkeep"] or first["studying"] or names_step
    describes = any(token["finite"] or token.text == "runs" for token in words)
    if not (insists or is_order) and (describes or not commands):
        raise unread(words)
    return steps_named(words)


def _calls(words: Tokens) -> list[Actions]:
    """ "Call `log_step`" names a tool of the agent's, whichever server it comes from."""
    first, *rest = meaningful(words)
    name = rest[0].text if rest and rest[0]["literal"] else ""
    if not first.text.lower().startswith(("call", "invoke")) or not _TOOL.fullmatch(name):
        return []
    return [(Action(Verb.CALL, (name if name.startswith("mcp__") else f"*{name}",)),)]


def _call_checks(
    calls: list[Actions], before: list[Link], after: list[Link], topic: Topic
) -> list[Check]:
    if before:
        trigger = _moments_or_edits(before, topic)
        return [Check(Kind.REQUIRED_BEFORE, Before(call, trigger)) for call in calls]
    return [Check(Kind.REQUIRED_AFTER, After(call, _moments(after, topic))) for call in calls]


def _updates(words: Tokens) -> list[Actions]:
    """ "Update `CHANGELOG.md`" and "add a line to it" ask for an edit of that one file."""
    first, *rest = meaningful(words)
    is_entry = first["verb"] == "write" and any(token["entry"] for token in rest[-3:-2])
    rest = rest[-1:] if is_entry else rest
    if not (is_entry or first.text.lower() == "update") or len(rest) != 1 or rest[0].gloss:
        return []
    is_file = rest[0]["files"] == "changelog" or _DOCUMENT.fullmatch(rest[0].text)
    return [(Action(Verb.EDIT, globs_of(Thing(rest[0]))),)] if is_file else []


def _reading_checks(
    words: Tokens, before: list[Link], after: list[Link], topic: Topic
) -> list[Check]:
    """ "Read `CONTRIBUTING.md` before opening a PR"."""
    named = [
        token for token in takewhile(lambda t: not t["preposition"], words) if token["literal"]
    ]
    named = named or [token for token in words if token["literal"]][:1]  # "The guide in `a.md`"
    is_choice = any(token["join"] == "or" or token["soft"] for token in words)
    if not named or is_choice or not before or not all(_DOCUMENT.fullmatch(t.text) for t in named):
        raise unread(words)
    if after:
        raise unread_limit(after[0].tokens)
    trigger = _moments_or_edits(before, topic)
    reads = [Action(Verb.READ, (token.text.removeprefix("./"),)) for token in named]
    return [Check(Kind.REQUIRED_BEFORE, Before((read,), trigger)) for read in reads]


def _staled_by(duty: Actions, trigger: Actions) -> Actions:
    """An edit outdates a test run before a commit, but not a `git pull` or a `terraform plan`."""
    is_check = duty[0].verb is Verb.RUN and not uses_git(duty)
    return _CODE_EDIT if is_check and uses_git(trigger) else ()


def _is_setup(duties: list[Actions]) -> bool:
    return any(is_incidental(str(target)) for duty in duties for target in duty[0].targets)


def _without_scope(words: Tokens) -> tuple[Tokens, Link | None]:
    """ "Run `gofmt` on Go files" and "for frontend changes" are due once such files were edited."""
    known = languages().files
    for index, token in enumerate(words):
        name = token["files"]
        is_language = name and known[name].identifiers and token["literal"] != "code"
        said = index and words[index - 1]["preposition"] in ("on", "for", "in")
        if (is_language and index and not token["literal"]) or (
            said and (is_language or token["area"])
        ):
            rest = [t for t in words[index + 1 :] if t["files"] != "code"]
            return [*words[: index - bool(said)], *rest], Link("after", [word("edit"), token])
    return words, None
