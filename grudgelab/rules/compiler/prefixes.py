"""How a commit subject or a PR title must start, or must not."""

import re
from itertools import takewhile

from grudgelab.predicates.syntax import Name, Regex
from grudgelab.rules.compiler.templates import commit_types, title_start, typed_start
from grudgelab.rules.compiler.tokens import Tokens

_ANY_TYPE = Regex(r"\A(?:feat|fix|chore|docs|refactor|test|perf|ci|build)(?:\([^)]*\))?!?: ")


def banned_start(words: Tokens, shapes: set[str | None]) -> Regex | None:
    if says_conventional(words) or {"prefix", "types"} <= shapes:
        return _ANY_TYPE
    starts = [re.escape(token.text) for token in words if token["literal"]]
    return Regex(rf"\A(?:{'|'.join(starts)})(?!\w)") if starts and "prefix" in shapes else None


def other_scope(words: Tokens) -> Regex | None:
    scopes = [token.text for token in words if token["literal"]]
    is_open = any(t["filler"] == "open" or t["aside"] or t["sample"] or t.gloss for t in words)
    if (
        is_open
        or len(scopes) < 3
        or "feat" in scopes
        or not all(re.fullmatch(r"[a-z][\w-]*", each) for each in scopes)
    ):
        return None
    return Regex(rf"\A\w+\((?!(?:{'|'.join(scopes)})[,/)])")


def required_start(words: Tokens, label: Tokens) -> Name | Regex | None:
    literals = [token.text for token in words if token["literal"]]
    shapes = {token["shape"] for token in (*words, *label)}
    is_open = any(t["filler"] == "open" or t["aside"] or t["sample"] for t in (*words, *label))
    conventional = says_conventional(words)
    # Beside "Conventional Commits", a list that is not called the types may only give examples.
    is_closed = not is_open and ("types" in shapes or ("prefix" in shapes and not conventional))
    if types := commit_types(literals):
        is_said = any(token["shape"] in ("types", "prefix") for token in words)  # Not just above.
        return (
            typed_start(types)
            if is_closed and (types[2:] or is_said)
            else Name("conventional_prefix")
        )
    if conventional:
        return Name("conventional_prefix")
    shown = list(takewhile(lambda token: not token["aside"], words))
    templates = [token.text for token in shown if token["literal"]]
    return title_start(templates, prefixed="prefix" in shapes and not is_open)


def says_conventional(words: Tokens) -> bool:
    return any(token["shape"] == "conventional" for token in words)
