"""Stage 5, for the shape of commit messages, PR titles and lines.

These are seldom sentences ("Subject: 50 chars max"), so word order is ignored. All the same, each
word must be one that such a rule is made of.
"""

import re

from grudgelab.predicates.syntax import Action, Condition, Name, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import BANS, Clause, meaningful
from grudgelab.rules.compiler.content import in_channel
from grudgelab.rules.compiler.files import file_group
from grudgelab.rules.compiler.knowledge import Form, tools
from grudgelab.rules.compiler.naming import GIT_OWN_SUBJECTS, branch_checks, title_start
from grudgelab.rules.compiler.tokens import Token, Tokens, code_span
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_ANY_TYPE = Regex(r"\A(?:feat|fix|chore|docs|refactor|test|perf|ci|build)(?:\([^)]*\))?!?: ")

_TITLED = {"commit", "subject", "pr_title"}

_TEMPLATE = re.compile(r"[<{\[]?(?:type|kind|\w+(?:\|\w+)+)[>}\]]?\[?(?:\(.{1,20}\))?\]?!?: \S.*")


def format_checks(clause: Clause, topic: Topic, label: Tokens) -> list[Check]:
    words = _with_types_named(meaningful(clause.tokens))
    if not words or not _is_all_format(clause, words):
        return []
    own_shapes = {token["shape"] for token in words}
    shapes = own_shapes | {token["shape"] for token in label}
    named = {token["channel"] for token in words} - {None}
    channels = named or {topic.channel}
    banning = clause.mood in BANS
    # Under "Commit messages", "Body: lowercase" is about something smaller, and "Common types"
    # lists only some.
    whole = all(map(_belongs, meaningful(label)))
    forms = _forms(words, banning=banning) if "scope" not in shapes else []
    if "branch" in shapes or (topic.branches and ("prefix" in shapes or whole)):
        return branch_checks(words, clause.mood, forms)
    channel = "pr_title" if "pr_title" in channels else "subject"
    about_titles = bool(channels & _TITLED)
    titled = about_titles and bool(whole or named)
    checks = _form_checks(forms, channel, channels) if titled else []
    condition: tuple[Operator, object] | None = None
    if limit := _limit(words, shapes, banning=banning):
        if shapes & {"line", "width"} and channels <= {None, "code"}:
            return _line_checks(limit, topic)
        condition = (Operator.LONGER_THAN, limit) if channel in channels else None
    elif banning:
        start = _banned_start(words, shapes) if about_titles else None
        condition = (Operator.HAS, start) if start else None
    elif "scope" in shapes and titled and (other := _other_scope(words)):
        condition = Operator.HAS, other
    elif prefix := _prefix(words, shapes if whole else own_shapes, about_titles):
        condition = Operator.LACKS, prefix
    elif titled and "template" in shapes and (start := title_start(words)):
        condition = Operator.LACKS, start
    return [*checks, _check(channel, *condition)] if condition else checks


def _with_types_named(words: Tokens) -> Tokens:
    """In a list that holds "feat", "fix" and "docs" are names even without backticks."""
    if not any(token.text == "feat" and not token["literal"] for token in words):
        return words
    return [code_span(each.text) if each.text in tools().commit_types else each for each in words]


def _is_all_format(clause: Clause, words: Tokens) -> bool:
    limited = any(link.fronted and link.kind not in ("place", "if") for link in clause.links)
    open_ended = clause.mood not in BANS and any(t["filler"] == "open" for t in clause.tokens)
    conditions = [token for link in clause.linked("if") for token in meaningful(link.tokens)]
    contrasts = clause.linked("rather", "without")
    return (
        not (limited or open_ended)
        and all(map(_belongs, (*words, *conditions)))
        and all(any(token["form"] for token in link.tokens) for link in contrasts)
    )


def _check(channel: str, operator: Operator, *values: object) -> Check:
    return Check(Kind.COMMIT_FORMAT, Never((in_channel(channel, operator, *values),)))


def _forms(words: Tokens, *, banning: bool) -> list[Form]:
    """The forms that it asks for, and those that it rejects, as in "hyphens, not underscores"."""
    forms = []
    for token in words:
        banning |= token["link"] in ("rather", "without")
        if (name := token["form"]) and tools().form[name].wanted != banning:
            forms.append(tools().form[name])
    return forms


def _form_checks(forms: list[Form], channel: str, channels: set[str | None]) -> list[Check]:
    faults = {channel: [Regex(form.subject) for form in forms if form.subject]}
    if channels == {"commit"}:
        faults["commit"] = [Regex(form.message) for form in forms if form.message]
    return [_check(where, Operator.HAS, *found) for where, found in faults.items() if found]


def _banned_start(words: Tokens, shapes: set[str | None]) -> Regex | None:
    if "prefix" not in shapes:
        return None
    if "types" in shapes or _says_conventional(words):
        return _ANY_TYPE
    starts = [re.escape(token.text) for token in words if token["literal"]]
    return Regex(rf"\A(?:{'|'.join(starts)})(?!\w)") if starts else None


def _other_scope(words: Tokens) -> Regex | None:
    scopes = [token.text for token in words if token["literal"]]
    if len(scopes) < 3 or not all(re.fullmatch(r"[a-z][\w-]*", scope) for scope in scopes):
        return None
    return Regex(rf"\A\w+\((?!(?:{'|'.join(scopes)})[,/)])")


def _belongs(token: Token) -> bool:
    return (
        bool(token.roles.keys() & {"shape", "channel", "literal", "form"})
        or token["link"] in ("rather", "without")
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
    types = [literal.removesuffix(":") for literal in literals]
    conventional = _says_conventional(words)
    # Beside "Conventional Commits", a list that is not called the types may only give examples.
    is_closed = "types" in shapes or ("prefix" in shapes and not conventional)
    lists_types = {"feat", "fix"} <= set(types) and all(map(str.isalpha, types))
    if is_closed and lists_types and (about_commits or conventional):
        return _typed("|".join(types))
    if conventional:
        return Name("conventional_prefix")
    if about_commits and len(literals) == 1 and _TEMPLATE.fullmatch(literals[0]):
        listed = re.match(r"\W?(\w+(?:\|\w+)+)", literals[0])
        return _typed(listed[1]) if listed else Name("conventional_prefix")
    return None


def _says_conventional(words: Tokens) -> bool:
    return any(token["shape"] == "conventional" for token in words)


def _typed(types: str) -> Regex:
    return Regex(rf"^(?:(?:{types})(?:\([^)]*\))?!?: |{GIT_OWN_SUBJECTS})")
