"""Clauses that point back at an earlier one: "`dist/` is generated. Do not edit it"."""

import re
from itertools import dropwhile, pairwise

from msgspec import structs

from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.exceptions import is_consent
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import (
    FILE_VERBS,
    is_command,
    is_known_code,
    is_path,
    sort_of,
)
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Token, Tokens, as_list, code_span, word

_MEANT_TO_BE_SHARED = re.compile(r"example|sample|template|ignore|\.md$")


def with_antecedent(clause: Clause, earlier: list[Clause]) -> Clause:
    """The clause with what it points at put in, if only one thing can be meant."""
    if _is_due_without_object(clause) and (commands := _last_commands(earlier, clause)):
        passing = [token for token in clause.body if token["manner"] == "passing"]
        body = [word("run"), *as_list("and", commands), *passing]
        return structs.replace(clause, opener="break", mood="must", subject=(), body=body)
    if earlier and _rules_on_label(clause, earlier[-1]):
        return structs.replace(clause, body=earlier[-1].body)
    if clause.mood not in (*BANS, "must") or clause.subject:
        return clause
    words = [t for t in meaningful(clause.body) if not t["manner"] or t.text == "pass"]
    named = [each for each in earlier if any(map(_names, each.tokens))]
    if not words or not named:
        return clause
    if clause.mood == "must" and words[-1].text.startswith("--") and len(words) == 2:
        return _with_owner(clause, words[-1], named[-1])
    if clause.mood in BANS and words[1:] and all(t.text.startswith("--") for t in words[1:]):
        return _with_last_command(clause, named[-1])
    # In "read, analyse or change it", a verb that we lack takes nothing from the others.
    listed = [a for a, b in pairwise(clause.body) if b["join"] and a.roles.keys() <= {"imperative"}]
    words = [token for token in words if token not in listed]
    verbs = [token for token in words if token["verb"]]
    if clause.mood not in BANS or not all(_points_back(token) or token["verb"] for token in words):
        return clause
    # With neither a pronoun nor a sentence to lean on, "Never edit:" leads in to a list.
    points = len(verbs) < len(clause.body) or clause.opener != "start" or earlier[-1] is named[-1]
    points |= all(token["literal"] for token in meaningful(named[-1].tokens))
    objects = _objects(verbs, named[-1].tokens) if verbs and points else []
    if not objects:
        return clause
    # "And must never be edited" is "never edit".
    kept = [
        structs.replace(token, text=f"be {token.text}") if token["verb"] else token
        for token in clause.body
        if not _points_back(token) and token["manner"] != "be" and token not in listed
    ]
    return structs.replace(clause, opener="break", body=[*kept, *objects])


def _rules_on_label(clause: Clause, label: Clause) -> bool:
    """ "Commits: only when asked", "`git push` - ask first"."""
    names = meaningful(label.tokens)
    is_label = bool(names) and all(t["act"] or (t["literal"] and is_command(t.text)) for t in names)
    asks = clause.mood in ("only", "ban") and any(is_consent(each.tokens) for each in clause.links)
    is_bare = not meaningful([*clause.subject, *clause.body]) and clause.opener != "start"
    return is_label and is_bare and (asks or (clause.mood == "ask" and not clause.links))


def _objects(verbs: Tokens, description: Tokens) -> list[Token]:
    subject = _subject(description)
    if all(verb["verb"] in FILE_VERBS for verb in verbs):
        stages = all(verb["verb"] == "stage" for verb in verbs)
        return _as_files(subject or _home(description, stages=stages), description)
    if all(verb["verb"] in ("use", "run") for verb in verbs):
        if not subject and verbs[0]["verb"] == "run" and _only_name(description) == description[0]:
            subject = [description[0]]  # Nothing else in it can be run.
        return [each for each in subject if is_command(each.text) or is_known_code(each.text)]
    return []


def _only_name(tokens: Tokens) -> Token | None:
    names = [name for token in tokens for name in _names(token)]
    return names[0] if len(names) == 1 else None


def _is_due_without_object(clause: Clause) -> bool:
    """ "Always run this after editing code", "must pass before committing"."""
    words = [t for t in meaningful([*clause.subject, *clause.body]) if not t["pronoun"]]
    if clause.mood not in (None, "must") or not clause.linked("before", "after", "finally"):
        return False
    runs = [t["verb"] == "run" and t.text.lower() != "runs" for t in words]
    passes = [clause.mood == "must" and t["manner"] == "passing" for t in words]
    is_idle = all(a or b or t["standing"] for t, a, b in zip(words, runs, passes, strict=True))
    leads_in = any(token.text in ("following", "below") for token in clause.tokens)
    return is_idle and not leads_in and (any(runs + passes) or clause.mood == "must")


def _last_commands(earlier: list[Clause], pointer: Clause) -> list[Token]:
    """A command that stands as a label, or else those of the last clause that names any."""
    labels = [each for each in earlier if len(each.tokens) == 1 and is_command(each.tokens[0].text)]
    for clause in reversed(labels or earlier):
        names = [name for token in clause.tokens for name in _names(token)]
        commands = [name for name in names if name["literal"] == "code" and is_command(name.text)]
        if not commands and names == [clause.tokens[0]] and sort_of(Thing(names[0]), "run"):
            commands = names  # "`a` is the formatter, so run it"
        if not commands:
            continue
        is_plural = any(t.text.lower() in ("these", "them", "they", "both") for t in pointer.tokens)
        is_plain = clause.mood not in BANS and not any(
            token["join"] == "or" or token["soft"] or token["link"] for token in clause.tokens
        )
        return commands if is_plain and is_plural == (len(commands) > 1) else []
    return []


def _points_back(token: Token) -> bool:
    """Also the other words of "anything in it" and "its contents"."""
    is_pronoun = token["pronoun"] or token.text in ("one", "these", "those")
    return bool(is_pronoun) or token["noun"] == "path" or token["preposition"] == "in"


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


def _with_last_command(clause: Clause, example: Clause) -> Clause:
    """After "test with `cargo test`", "don't pass `--release`" is about `cargo test`."""
    name = _only_name(example.tokens)
    command = name.text.partition(" --")[0] if name else ""
    if example.mood in BANS or not re.fullmatch(r"\w+(?: \w+){1,2}", command):
        return clause
    if not is_command(command) or any(t.text in tools().flag_owners for t in clause.body):
        return clause
    return structs.replace(clause, body=[*clause.body, word("to"), code_span(command)])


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


def _home(description: Tokens, *, stages: bool) -> list[Token]:
    """ "Generated code lives in `gen/`" and "keep secrets in `.env`" say where "it" is."""
    name = _only_name(description)
    if name is None or name not in description or not is_path(name.text):
        return []
    before = description[: description.index(name)][-1:]
    if stages:
        is_kept = all(t["preposition"] == "in" or t["imperative"] for t in before)
        return [name] if is_kept and not _MEANT_TO_BE_SHARED.search(name.text) else []
    is_inside = any(token["preposition"] == "in" and token.text != "from" for token in before)
    return [name] if is_inside and any(token["derived"] for token in description) else []


def _is_generic(token: Token) -> bool:
    generic = token["noun"] or token["preposition"] == "in" or token["files"] == "code"
    is_doing = token["verb"] in ("run", "use") and token.text.endswith("ing")
    return bool(generic or is_doing or token["manner"] == "generated") and not _names(token)


def _as_files(subject: Tokens, description: Tokens) -> list[Token]:
    """A plain word that stands alone as a label is a folder: "`docs` - derived, do not edit"."""
    is_label = len(description) == 1 and re.fullmatch(r"[a-z][a-z-]+", description[0].text)
    if not is_label and not all(t["noun"] or t["files"] or is_path(t.text) for t in subject):
        return []
    paths = [each if each["files"] else code_span(each.text) for each in subject]
    return [token for path in paths for token in (word("or"), path, word("file"))][1:]
