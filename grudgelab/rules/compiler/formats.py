"""Stage 5, for the shape of commit messages, PR titles, branch names and lines.

These are seldom sentences ("Subject: 50 chars max"), so word order is ignored. All the same, each
word must be one that such a rule is made of.
"""

import re

from grudgelab.predicates.syntax import Action, Condition, Name, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import BANS, Clause, meaningful
from grudgelab.rules.compiler.commands import run
from grudgelab.rules.compiler.content import in_channel
from grudgelab.rules.compiler.files import file_group
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.tokens import Token, Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_ANY_TYPE = Regex(r"\A(?:feat|fix|chore|docs|refactor|test|perf|ci|build)(?:\([^)]*\))?!?: ")

_TITLED = {"commit", "subject", "pr_title"}

_TEMPLATE = re.compile(r"[<{\[]?(?:type|kind|\w+(?:\|\w+)+)[>}\]]?\[?(?:\(.{1,20}\))?\]?!?: \S.*")
_BRANCH_PREFIX = re.compile(r"([a-z][\w-]*/)(?:\*|[<{].*)?")
_NEW_BRANCH = r"(?:checkout +-b|switch +-c) +['\"]?"


def format_checks(clause: Clause, topic: Topic, label: Tokens) -> list[Check]:
    words = meaningful(clause.tokens)
    limited = any(link.fronted and link.kind not in ("place", "if") for link in clause.links)
    conditions = [token for link in clause.linked("if") for token in meaningful(link.tokens)]
    if limited or not words or not all(map(_belongs, (*words, *conditions))):
        return []
    shapes = {token["shape"] for token in (*words, *label)}
    channels = {token["channel"] for token in words} - {None} or {topic.channel}
    banning = clause.mood in BANS
    if "branch" in shapes or (topic.branches and "prefix" in shapes):
        return _branch_checks(words, clause.mood)
    channel = "pr_title" if "pr_title" in channels else "subject"
    condition: tuple[Operator, object] | None = None
    if limit := _limit(words, shapes, banning=banning):
        if shapes & {"line", "width"} and channels <= {None, "code"}:
            return _line_checks(limit, topic)
        condition = (Operator.LONGER_THAN, limit) if channel in channels else None
    elif banning and {"types", "prefix"} <= shapes and channels & _TITLED:
        condition = Operator.HAS, _ANY_TYPE
    elif not banning and (prefix := _prefix(words, shapes, bool(channels & _TITLED))):
        condition = Operator.LACKS, prefix
    return (
        [Check(Kind.COMMIT_FORMAT, Never((in_channel(channel, *condition),)))] if condition else []
    )


def _belongs(token: Token) -> bool:
    return (
        bool(token.roles.keys() & {"shape", "channel", "literal"})
        or token["mood"] in (*BANS, "must", "only")
        or token["verb"] == "use"
        or token["manner"] in ("be", "exclusive")
        or token.text.isdecimal()
    )


def _limit(words: Tokens, shapes: set[str | None], *, banning: bool) -> int | None:
    numbers = [token.text for token in words if token.text.isdecimal() and len(token.text) < 4]
    if len(numbers) != 1 or banning != ("excess" in shapes):
        return None
    return int(numbers[0]) if shapes & {"unit", "width"} and int(numbers[0]) >= 40 else None


def _line_checks(limit: int, topic: Topic) -> list[Check]:
    too_long = Condition("text", Operator.LONGER_THAN, (limit,))
    globs = topic.paths or file_group(topic.language or "code")
    return [Check(Kind.FORBIDDEN_CONTENT, Never((Action(Verb.EDIT, globs, (), (too_long,)),)))]


def _prefix(words: Tokens, shapes: set[str | None], about_commits: bool) -> Name | Regex | None:
    literals = [token.text for token in words if token["literal"]]
    if any(token["shape"] == "conventional" for token in words):
        return Name("conventional_prefix")
    if not about_commits or not literals:
        return None
    if len(literals) == 1 and _TEMPLATE.fullmatch(literals[0]):
        listed = re.match(r"\W?(\w+(?:\|\w+)+)", literals[0])
        return _typed(listed[1]) if listed else Name("conventional_prefix")
    types = [literal.removesuffix(":") for literal in literals]
    if (
        shapes & {"types", "prefix"}
        and {"feat", "fix"} <= set(types)
        and all(map(str.isalpha, types))
    ):
        return _typed("|".join(types))
    return None


def _typed(types: str) -> Regex:
    # Git writes the subjects of merges, reverts and fixups itself.
    return Regex(rf"^(?:(?:{types})(?:\([^)]*\))?!?: |Merge |Revert |fixup! |squash! )")


def _branch_checks(words: Tokens, mood: str | None) -> list[Check]:
    found = [_BRANCH_PREFIX.fullmatch(token.text) for token in words if token["literal"]]
    # A lone prefix may be one entry of a list of them.
    if not found or not all(found) or (len(found) == 1 and mood is None):
        return []
    prefixes = "|".join(re.escape(match[1]) for match in found if match)
    name = f"(?:{prefixes})" if mood in BANS else rf"(?!{prefixes})\w"
    misnamed = Condition("command", Operator.HAS, (Regex(_NEW_BRANCH + name),))
    creating = tools().act["create_branch"].commands
    return [Check(Kind.NAMING, Never((run(*creating, where=misnamed),)))]
