"""Stage 5, for "every file starts with X"."""

import re

from grudgelab.predicates.syntax import Action, Condition, Never, Operator, Regex, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.files import file_group
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import is_path
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.spans import COMMENT_MARK, snippet_regex
from grudgelab.rules.compiler.tokens import Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_ANY_LICENCE = r"(?i)copyright|licen[cs]e|©"


def header_checks(clause: Clause, topic: Topic) -> list[Check]:
    """Only a new file shows its whole text, so only new files are checked."""
    words = meaningful(clause.tokens)
    shown = [
        each
        for token in words
        for each in (token, *token.gloss)
        if each["literal"] in ("code", "quote")
    ]
    if clause.mood not in (None, "must") or clause.links:
        return []
    if not shown and any(token["licence"] for token in words):
        return _required("", words, clause, topic)
    are_known = all(any(mark in each.text for mark in languages().header) for each in shown)
    if shown[1:] and (not are_known or any(token["join"] == "or" for token in clause.tokens)):
        return []
    return [check for each in shown for check in _required(each.text, words, clause, topic)]


def _required(text: str, words: Tokens, clause: Clause, topic: Topic) -> list[Check]:
    """With no `text`, any licence header will do."""
    known = next((name for mark, name in languages().header.items() if mark in text), None)
    on_files = any(
        token["noun"] == "path" or token["files"] == "shell" or "file" in token.text.lower()
        for token in words
        if not token["literal"]
    )
    is_sweeping = clause.mood == "must" or any(
        token.text.lower() in ("all", "every", "each", "new", "always") for token in clause.tokens
    )
    is_first = any(token["heading"] for token in words) or known or not text
    limited = any(
        (token.roles.keys() & {"area", "narrowing", "limiting"} and token.text != "at")
        or token["files"] == "tests"
        for token in words
    )
    limited |= any(not token.roles or token.text.endswith("ing") for token in words)
    line = text if text.startswith("#!") else COMMENT_MARK.sub("", text)
    if (
        not (on_files and is_sweeping and is_first)
        or limited
        or (is_path(text) and not known)
        or re.search(r"\.\.\.|<\w+>|\d{4}", line)
    ):
        return []
    named = (
        name for token in words if (name := token["files"]) and languages().files[name].identifiers
    )
    files = file_group(known or next(named, None) or topic.language or "code")
    wanted = (snippet_regex(line) or re.escape(line)) if text else _ANY_LICENCE
    missing = Condition("text", Operator.LACKS, (Regex(wanted),))
    return [
        Check(
            Kind.FORBIDDEN_CONTENT,
            Never((Action(Verb.CREATE, files, ("__init__.py",), (missing,)),)),
        )
    ]
