"""Stage 5, for the shape of commit messages and pull requests.

These are seldom sentences ("Subject: 50 chars max"), so they are read as features: each stretch
between commas may ask for a prefix, a length, a form or a trailer.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby, pairwise, takewhile

from msgspec import structs

from grudgelab.predicates.syntax import Action, Never, Operator, Regex
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.content import in_channel
from grudgelab.rules.compiler.headers import header_checks
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.lengths import character_limit, length_checks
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
_CLOSING = re.compile(r"(?i)(?:closes|fixes|resolves):? #.*")
_TITLES = {"commit": "subject", "subject": "subject", "pr_title": "pr_title"}


def format_checks(clause: Clause, topic: Topic, label: Tokens) -> list[Check]:
    clause = _without_hedged_tail(clause)
    words = _with_types_named([each for t in clause.tokens for each in (t, *_shown_by(t))])
    if not meaningful(words) or _is_limited(clause):
        return []
    label = label if len(meaningful(label)) <= LONGEST_LABEL else ()
    if checks := file_name_checks(clause, topic, label) or header_checks(clause, topic):
        return checks
    if is_about_branches(words, topic, label):
        return branch_checks(words, clause.mood, label, topic)
    if checks := length_checks(clause, topic, label):
        return checks
    if _is_about_something_else(words, label):
        return []
    faults = [
        in_channel(title, *fault)
        for title in titles_of(words, topic, label)
        for fault in _title_faults(clause, words, label)
    ]
    if "commit" in (_channels(words) or {topic.channel}) or _part(words, label) == "body":
        faults += _message_faults(clause, words, label, topic)
    if _channels(words) == {"pr"}:
        faults += _description_faults(clause, words)
    return [Check(Kind.COMMIT_FORMAT, Never((fault,))) for fault in faults]


def _without_hedged_tail(clause: Clause) -> Clause:
    """In "follow X and, when possible, name the module", the hedge covers only what follows it."""
    tokens = [token for token in clause.tokens if token["join"] != "comma"]
    for join, hedge in pairwise(tokens):
        if join["join"] == "and" and hedge["soft"] == "hedge":
            return structs.replace(clause, tokens=clause.tokens[: clause.tokens.index(join)])
    return clause


def _shown_by(token: Token) -> Tokens:
    """Examples are no part of a format, but a template or a list of types in brackets is."""
    return token.gloss if not token["literal"] else ()


def _with_types_named(words: Tokens) -> Tokens:
    """In a list that holds "feat", "fix" and "docs" are names even without backticks."""
    if not any(token.text == "feat" and not token["literal"] for token in words):
        return words
    start = next(index for index, token in enumerate(words) if token.text == "feat")
    while start > 1 and words[start - 1]["join"] and words[start - 2].text in tools().commit_types:
        start -= 2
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
            t.roles.keys() & {"channel", "act", "shape", "verb", "preposition"}
            for t in meaningful(link.tokens)
        )
        is_checklist = link.kind == "before" and link.fronted
        if not (is_checklist or link.kind in ("if", "place", "whenever")) or not all(about):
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
            rest = [each for each in rest if each["shape"] != "quality"]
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
            if limit := character_limit(stretch, banning=banning):
                yield Operator.LONGER_THAN, limit
            about_scope = any(token["shape"] == "scope" for token in (*stretch, *label))
            forms = [] if about_scope else forms_of(stretch, banning=banning)
            yield from ((Operator.HAS, Regex(form.subject)) for form in forms if form.subject)
    if _part(words, label) not in (None, "subject"):
        return
    wanted = list(takewhile(lambda token: token["link"] not in ("rather", "without"), words))
    if says_conventional(words) and not _is_about_ours(clause, words):
        return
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


def _is_about_ours(clause: Clause, words: Tokens) -> bool:
    """ "Never run it without conventional commits" and "parse them" tell of a tool."""
    before = list(takewhile(lambda token: token["shape"] != "conventional", meaningful(words)))
    other = list(dropwhile(lambda token: token["join"] != "or", words))
    if any(token["shape"] == "template" for token in other[:3]):
        return False  # Another format will do as well.
    if clause.mood in BANS:
        return all(t.roles and t["link"] != "without" and not t["literal"] for t in before)
    return not any(token.text.lower() in ("from", "test") for token in before[:1])


def _message_faults(clause: Clause, words: Tokens, label: Tokens, topic: Topic) -> Iterator[Action]:
    banning = clause.mood in BANS
    if "commit" not in (*_channels(words), topic.channel) or words[0]["act"] == "open_pr":
        return
    for stretch, part in _stretches(words, label):
        if part == "body" and (limit := character_limit(stretch, banning=banning)):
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


def _description_faults(clause: Clause, words: Tokens) -> Iterator[Action]:
    """'PR descriptions must include a "Test plan" section', or `Closes #<issue>`."""
    first = meaningful(clause.body)[:1]
    is_order = clause.mood == "must" or (
        not clause.mood and any(t["verb"] == "write" for t in first)
    )
    if not is_order or clause.links or any(token["aside"] for token in words):
        return
    shown = [token.text for token in words if token["literal"] in ("code", "quote")]
    if any(_CLOSING.fullmatch(text) for text in shown):
        yield in_channel("pr", Operator.LACKS, Regex(r"#\d|/issues/\d"))
    elif any(token["noun"] == "section" for token in words) and not any(
        token["join"] == "or" for token in words
    ):
        titles = (text.strip("#: ") for text in shown if not is_path(text))
        yield from (in_channel("pr", Operator.LACKS, title) for title in titles if title)
