"""Stage 5, for the shape of commit messages, PR titles and lines.

These are seldom sentences ("Subject: 50 chars max"), so they are read as features: each stretch
between commas may ask for a prefix, a length, a form or a trailer.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from grudgelab.predicates.syntax import Action, Condition, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.content import in_channel
from grudgelab.rules.compiler.files import code_under
from grudgelab.rules.compiler.headers import header_checks
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import is_path
from grudgelab.rules.compiler.naming import (
    branch_checks,
    file_name_checks,
    forms_of,
    is_about_branches,
)
from grudgelab.rules.compiler.prefixes import (
    banned_start,
    other_scope,
    required_start,
    says_conventional,
)
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, code_span, spell
from grudgelab.rules.compiler.topics import LONGEST_LABEL, Topic
from grudgelab.rules.model import Kind

_TRAILER = re.compile(r"([A-Z][a-z]+(?:-[A-Za-z]+)+)(?::.*)?")
_SHORTEST_LIMIT = 40
_TITLES = {"commit": "subject", "subject": "subject", "pr_title": "pr_title"}


def format_checks(clause: Clause, topic: Topic, label: Tokens) -> list[Check]:
    words = _with_types_named([each for t in clause.tokens for each in (t, *_shown_by(t))])
    if not meaningful(words) or _is_limited(clause):
        return []
    label = label if len(meaningful(label)) <= LONGEST_LABEL else ()
    if checks := file_name_checks(clause, topic, label) or header_checks(clause, topic):
        return checks
    if is_about_branches(words, topic, label):
        return branch_checks(words, clause.mood, label)
    if limit := _line_limit(clause, topic, label):
        too_long = Condition("text", Operator.LONGER_THAN, (limit,))
        globs = code_under(topic)
        return [Check(Kind.FORBIDDEN_CONTENT, Never((Action(Verb.EDIT, globs, (), (too_long,)),)))]
    if _is_about_something_else(words, label):
        return []
    faults = [
        in_channel(title, *fault)
        for title in titles_of(words, topic, label)
        for fault in _title_faults(clause, words, label)
    ]
    if "commit" in (_channels(words) or {topic.channel}) or _part(words, label) == "body":
        faults += _message_faults(clause, words, label, topic)
    return [Check(Kind.COMMIT_FORMAT, Never((fault,))) for fault in faults]


def _shown_by(token: Token) -> Tokens:
    """Examples are no part of a format, but a template or a list of types in brackets is."""
    return token.gloss if not token["literal"] else ()


def _with_types_named(words: Tokens) -> Tokens:
    """In a list that holds "feat", "fix" and "docs" are names even without backticks."""
    if not any(token.text == "feat" and not token["literal"] for token in words):
        return words
    start = next(index for index, token in enumerate(words) if token.text == "feat")
    listed = [
        code_span(b.text)
        if b.text in tools().commit_types
        or (a["join"] and b.text.isalpha() and not b["filler"] and not b["join"])
        else b
        for a, b in pairwise([words[start], *words[start:]])
    ]
    return [*words[:start], *listed]


def _is_limited(clause: Clause) -> bool:
    """A condition other than "when committing" makes a format apply only at times."""
    if clause.mood in ("fine", "ask") or any(token["soft"] for token in clause.tokens):
        return True
    for link in clause.linked(
        "if", "unless", "except", "until", "after", "before", "whenever", "place"
    ):
        about = (
            t["channel"] or t["act"] or t["shape"] or t["verb"] or t["preposition"]
            for t in meaningful(link.tokens)
        )
        if link.kind not in ("if", "place", "whenever") or not all(about):
            return True
    return False


def _is_about_something_else(words: Tokens, label: Tokens) -> bool:
    """ "Use `fix` for bugs" and "`a` triggers a release" tell of one sort of commit."""
    first = meaningful(words)[0]
    is_ours = first.roles.keys() - {"narrowing", "sample", "pronoun"} or first.text[0].isdigit()
    unknown = [token for token in words if not token.roles]
    if first["shape"] and len(unknown) > 1 and not any(token["literal"] for token in words):
        return True  # "Conventional commit enforcement and dependency audit" is a caption.
    is_of_file = any(token["literal"] and is_path(token.text) for token in (first, *label))
    if (
        not (is_ours or says_conventional(words))
        or is_of_file
        or any(t["act"] == "merge" or "merge" in t.text.lower() for t in words)
    ):
        return True
    for index, token in enumerate(words):
        if token["preposition"] == "for" and (rest := meaningful(words[index + 1 :])):
            return not any(each["channel"] or each["shape"] for each in rest[:2])
    return any(token["narrowing"] or token["sample"] for token in label)


def _channels(words: Tokens) -> set[str | None]:
    return {
        token["channel"] or ("commit" if token["act"] == "commit" else None) for token in words
    } & {"commit", "subject", "pr_title", "pr"}


def titles_of(words: Tokens, topic: Topic, label: Tokens) -> list[str]:
    """The titles that a rule is about: a commit's subject, a pull request's title, or both."""
    named = _channels(words) or _channels(label) or {topic.channel}
    says_title = any(token.text.lower().startswith("title") for token in (*words, *label))
    if says_title and "pr" in (*named, topic.channel):
        named = (named - {"pr"}) | {"pr_title"}
    titles = sorted({_TITLES[name] for name in named if name in _TITLES})
    if (
        not titles
        and says_conventional(words)
        and not any(t.text.lower() == "comments" for t in words)
    ):
        return ["pr_title" if "pr" in _channels(words) else "subject"]
    return titles


def _part(words: Tokens, label: Tokens) -> str | None:
    """The part of a message that was named last."""
    parts = (
        t["section"] or ("subject" if t["channel"] == "subject" else None) for t in (*label, *words)
    )
    return next(reversed([part for part in parts if part]), None)


def _stretches(words: Tokens, label: Tokens) -> Iterator[tuple[Tokens, str | None]]:
    seen: list[Token] = []
    for _, group in groupby(words, lambda token: token["join"] in ("comma", "and")):
        stretch = list(group)
        seen += stretch
        yield stretch, _part(seen, label)


def _title_faults(
    clause: Clause, words: Tokens, label: Tokens
) -> Iterator[tuple[Operator, object]]:
    banning = clause.mood in BANS
    shapes = {token["shape"] for token in (*words, *label)}
    for stretch, part in _stretches(words, label):
        if part in (None, "subject") or any(token["channel"] == "subject" for token in stretch):
            if limit := _limit(stretch, banning=banning):
                yield Operator.LONGER_THAN, limit
            about_scope = any(token["shape"] == "scope" for token in (*stretch, *label))
            forms = [] if about_scope else forms_of(stretch, banning=banning)
            yield from ((Operator.HAS, Regex(form.subject)) for form in forms if form.subject)
    if _part(words, label) not in (None, "subject"):
        return
    wanted = list(takewhile(lambda token: token["link"] not in ("rather", "without"), words))
    if banning:  # In "no emoji, conventional commits", the ban ends at the comma.
        words = (
            list(takewhile(lambda t: t["join"] != "comma", words))
            if says_conventional(words)
            else words
        )
    if banning or (says_conventional(words) and not says_conventional(wanted)):
        if not any(token["finite"] for token in words) and (start := banned_start(words, shapes)):
            yield Operator.HAS, start
    elif "scope" in shapes and (other := other_scope(wanted)):
        yield Operator.HAS, other
    elif prefix := required_start(wanted, label):
        yield Operator.LACKS, prefix


def _message_faults(clause: Clause, words: Tokens, label: Tokens, topic: Topic) -> Iterator[Action]:
    banning = clause.mood in BANS
    if "commit" not in (*_channels(words), topic.channel):
        return
    for stretch, part in _stretches(words, label):
        if part == "body" and (limit := _limit(stretch, banning=banning)):
            # An address or a trailer cannot be wrapped.
            long_line = Regex(rf"(?<=\n)(?![\w-]+: |.*://).{{{limit + 1}}}")
            yield in_channel("commit", Operator.HAS, long_line)
        forms = (
            forms_of(stretch, banning=banning)
            if part != "subject" or "body" in spell(stretch)
            else []
        )
        yield from (
            in_channel("commit", Operator.HAS, Regex(f.message)) for f in forms if f.message
        )
    first = meaningful(clause.body)[:1]
    adds = any(token["verb"] in ("write", "use") or token.text.lower() == "end" for token in first)
    wanted = list(takewhile(lambda token: token["link"] != "rather", words))
    if not banning and (clause.mood == "must" or adds):
        trailers = [m[1] for t in wanted if t["literal"] and (m := _TRAILER.fullmatch(t.text))]
        trailers = trailers or ["Co-Authored-By" for t in wanted if t["text"] == "co_author"]
        # `git commit -s` adds a sign-off that the command line does not show.
        if trailers and not any(name.lower() == "signed-off-by" for name in trailers):
            yield in_channel("commit", Operator.LACKS, *trailers)


def _line_limit(clause: Clause, topic: Topic, label: Tokens) -> int | None:
    words = meaningful(clause.tokens)
    about_lines = any(token["shape"] in ("line", "width") for token in (*words, *label))
    channels = {token["channel"] for token in words} - {None} or {topic.channel}
    elsewhere = any(
        token["files"] not in (None, "code") or token["section"] for token in (*words, *label)
    )
    if not about_lines or elsewhere or not channels <= {None, "code"}:
        return None
    return _limit([*(t for t in label if t["shape"]), *words], banning=clause.mood in BANS)


def _limit(words: Tokens, *, banning: bool) -> int | None:
    numbers = [
        int(match[1])
        for t in words
        if (match := re.fullmatch(r"(\d\d\d?)(?:-(?:char|col)\w*)?", t.text))
    ]
    shapes = {token["shape"] for token in words}
    is_length = shapes & {"unit", "width"} or any("-c" in token.text for token in words)
    is_floor = any(token["shape"] == "floor" for token in words)
    if len(numbers) != 1 or is_floor or banning != ("excess" in shapes):
        return None
    return numbers[0] if is_length and numbers[0] >= _SHORTEST_LIMIT else None
