"""Clauses that point back at an earlier one: "`dist/` is generated. Do not edit it"."""

from itertools import dropwhile, pairwise

from msgspec import structs

from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.literals import FILE_VERBS, is_command, is_known_code, is_path
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, code_span, word


def with_antecedent(clause: Clause, earlier: list[Clause]) -> Clause:
    """The clause with what it points at put in, if only one thing can be meant."""
    if earlier and _is_due_without_object(clause) and _is_lone_command(earlier[-1]):
        return structs.replace(clause, body=[word("run"), *earlier[-1].tokens])
    if clause.mood not in (*BANS, "must") or clause.subject:
        return clause
    words = [token for token in meaningful(clause.body) if not token["manner"]]
    named = [each for each in earlier if any(map(_names, each.tokens))]
    if not words or not named:
        return clause
    if clause.mood == "must" and words[-1].text.startswith("--") and len(words) == 2:
        return _with_owner(clause, words[-1], named[-1])
    verbs = [token for token in words if token["verb"]]
    if clause.mood not in BANS or not all(_points_back(token) or token["verb"] for token in words):
        return clause
    # With neither a pronoun nor a sentence to lean on, "Never edit:" leads in to a list.
    points = len(verbs) < len(clause.body) or clause.opener != "start" or earlier[-1] is named[-1]
    subject = _subject(named[-1].tokens) if verbs and points else []
    if subject and all(verb["verb"] in FILE_VERBS for verb in verbs):
        objects = _as_files(subject)
    elif subject and all(verb["verb"] in ("use", "run") for verb in verbs):
        objects = [each for each in subject if is_command(each.text) or is_known_code(each.text)]
    else:
        return clause
    if not objects:
        return clause
    kept = [token for token in clause.body if not _points_back(token)]
    return structs.replace(clause, opener="break", body=[*kept, *objects])


def _is_due_without_object(clause: Clause) -> bool:
    """The second half of "`make lint` - always run after editing code"."""
    verbs = [token["verb"] for token in meaningful(clause.body) if not token["pronoun"]]
    is_due = clause.mood == "must" and bool(clause.linked("before", "after", "finally"))
    return is_due and verbs == ["run"] and clause.opener != "start" and not clause.subject


def _is_lone_command(clause: Clause) -> bool:
    first, *rest = clause.tokens
    return not rest and first["literal"] == "code" and is_command(first.text)


def _points_back(token: Token) -> bool:
    """Also the other words of "anything in it" and "its contents"."""
    return bool(token["pronoun"]) or token["noun"] == "path" or token["preposition"] == "in"


def _names(token: Token) -> list[Token]:
    is_file = token["files"] in ("lockfile", "changelog", "readme")
    return [token] if token["literal"] or is_file else list(token.gloss)


def _with_owner(clause: Clause, flag: Token, example: Clause) -> Clause:
    """After "`uv run --frozen x`", "always pass `--frozen`" is about `uv run`."""
    for token in example.tokens:
        command, found, _ = f"{token.text} ".partition(f" {flag.text} ")
        if found and is_command(command) and " -" not in command:
            return structs.replace(clause, body=[*clause.body, word("to"), code_span(command)])
    return clause


def _subject(tokens: Tokens) -> list[Token]:
    """The names that a description is about, if nothing else in it could be "it"."""
    words = list(dropwhile(_is_generic, meaningful(tokens)))
    rest = list(dropwhile(_names, words))
    subject = [name for token in words[: len(words) - len(rest)] for name in _names(token)]
    if any(b["literal"] and not (a["preposition"] or a.text == "by") for a, b in pairwise(rest)):
        return []
    if rest and rest[0]["noun"] == "path":
        subject = [structs.replace(each, roles={**each.roles, "noun": "path"}) for each in subject]
        rest = rest[1:]
    # "`app.toml` sets the port. Do not change it" is about the port.
    says_what_it_is = not rest or rest[0]["copula"] or rest[0]["manner"] == "generated"
    holds_files = any(token["noun"] == "path" or token["manner"] == "generated" for token in rest)
    return subject if says_what_it_is or holds_files else []


def _is_generic(token: Token) -> bool:
    generic = token["noun"] or token["preposition"] == "in" or token["files"] == "code"
    is_doing = token["verb"] in ("run", "use") and token.text.endswith("ing")
    return bool(generic or is_doing or token["manner"] == "generated") and not _names(token)


def _as_files(subject: Tokens) -> list[Token]:
    if not all(each["noun"] or each["files"] or is_path(each.text) for each in subject):
        return []
    paths = [each if each["files"] else code_span(each.text) for each in subject]
    return [token for path in paths for token in (word("or"), path, word("file"))][1:]
