"""What a command is used for: "delete files with `rm -rf`", "`grep` for searching".

Naming a command's own job does not limit a ban on it. Naming any other use does.
"""

import re

from msgspec import Struct

from grudgelab.rules.compiler.knowledge import (
    Job,
    constructs,
    identifiers,
    languages,
    libraries,
    tools,
)
from grudgelab.rules.compiler.lexicon import expand, normalise
from grudgelab.rules.compiler.library import derived
from grudgelab.rules.compiler.roles import is_filler, meaningful
from grudgelab.rules.compiler.spans import code_name
from grudgelab.rules.compiler.tokens import Token, Tokens, as_list, spell, starts_with, word

_LONGEST_DEED = 5
_MARKER = re.compile(r"@[A-Za-z][\w.-]+(?:\(|$)|#!?\[\w|(?://|#) ?\w")
"""A decorator, an attribute or a comment that a tool reads."""


class _Wording(Struct, frozen=True):
    names: frozenset[str]
    verbs: frozenset[str]
    objects: frozenset[str]

    def covers(self, words: list[str]) -> bool:
        return " ".join(words) in self.names or any(
            " ".join(words[:length]) in self.verbs and self.objects.issuperset(words[length:])
            for length in (1, 2, 3)
        )


@derived
def _wordings() -> dict[str, _Wording]:
    return {
        name: _Wording(
            frozenset(expand(job.words)),
            # In "add it to tests", "tests" is no verb.
            frozenset(verb for verb in expand(job.verbs) if not re.match(r"\w+[^s\W]s\b", verb)),
            tools().any_object.union(expand(",".join(job.objects.split()))),
        )
        for name, job in tools().job.items()
    }


def job_named(tokens: Tokens) -> Token | None:
    """ "Package management" or "edit files" as one token, whose `purpose` lists the jobs meant."""
    if any("purpose" in token.roles for token in tokens):
        return tokens[0] if len(tokens) == 1 else None
    if any(token["literal"] == "code" for token in tokens):
        return None
    words = normalise(spell([token for token in tokens if not is_filler(token)])).split()
    names = [name for name, wording in _wordings().items() if wording.covers(words)]
    return Token(spell(tokens), 0, {"purpose": " ".join(names)}) if names else None


def as_purpose(condition: Tokens) -> Tokens:
    """ "When searching" is "for searching". Any other condition gives nothing."""
    job = job_named(words) if (words := meaningful(condition)) else None
    return [word("for"), job] if job and job["purpose"] != "everything" else []


def uses_for(command: str, purpose: Token) -> tuple[str, ...]:
    """The uses of a command that serve the purpose, if they are known."""
    for name in purpose.roles["purpose"].split():
        job = tools().job[name]
        if command in job.forms:
            return job.forms[command]
        if name == "everything" or _does(command, job):
            return (command,)
    return ()


def _does(command: str, job: Job) -> bool:
    program, *rest = command.split() or [""]
    # `perl -pi` is a way to write `perl -i`.
    letters = [form.partition(" -")[2] for form in job.forms.get(program, ()) if " -" in form]
    flagged = any(each in flag for each in letters for flag in rest if flag.startswith("-"))
    spellings = (command, code_name(command).removesuffix("()"))
    return flagged or any(starts_with(each, name) for each in spellings for name in job.names)


def tool_first(body: Tokens, *, chosen: bool = False) -> Tokens:
    """ "Search with `rg`" and "searching (`rg`)" are "use `rg` for searching".

    What is `chosen` over something else need not be a tool that we know.
    """
    if cuts := [index for index, token in enumerate(body) if token["preposition"] == "with"]:
        deed, means = body[: cuts[-1]], body[cuts[-1] + 1 :]
        means = means or as_list("or", body[-1].gloss)  # "With e.g. `a`"
    elif body and body[-1].gloss:
        deed, means = body, as_list("or", body[-1].gloss)
    else:
        return body
    names = [token for token in meaningful(means) if not (token["noun"] or token["manner"])]
    plain = not any(token["preposition"] or token["narrowing"] for token in means)
    purpose = next((i for i, token in enumerate(means) if token["preposition"] == "for"), 0)
    if chosen and purpose and job_named(means[purpose + 1 :]) and names[0]["literal"]:
        return [word("use"), *means]
    if chosen and plain and (job := job_named(deed)):
        return [word("use"), *means, word("for"), job]
    if not names or not all(token["literal"] for token in names):
        return body
    while len(deed) > 1 and deed[0].text.lower() in ("do", "perform"):
        deed = deed[1:]
    if all(_is_done_by(deed, name.text) for name in names):
        return [word("use"), *means]
    # Whatever the deed, "never do it with `--no-verify`" leaves that flag no honest use.
    is_vague = not any(token["literal"] or token["act"] or token["verb"] for token in deed)
    if is_vague and all(name.text in tools().flag_owners or " --" in name.text for name in names):
        return [word("use"), *means]
    job = job_named(deed)
    if job and any(uses_for(name.text, job) for name in names):
        return [word("use"), *means, word("for"), job]
    # Like a purpose, the deed takes nothing from a ban on something that has one use.
    limits = {"narrowing", "limiting", "soft", "area", "part", "branch"}
    is_plain = not any(t["literal"] == "code" or t.roles.keys() & limits for t in deed)
    is_way = any(_is_way_to(deed, name.text) for name in names)
    is_only_way = is_way and all(has_one_use(name.text, replaced=False) for name in names)
    if is_plain and not chosen and is_only_way:
        return [word("use"), *(token for token in deed if token["manner"]), *means]
    return body


def names_means(words: Tokens) -> bool:
    """Whether they are a short order that stops before its means: "take icons from"."""
    if not 2 <= len(words) <= _LONGEST_DEED or words[0].text.endswith(("s", "ed", "ing")):
        return False
    if words[0]["noun"] and not words[0]["verb"]:
        return False  # "The script deletes with"
    limits = {
        "narrowing",
        "limiting",
        "soft",
        "area",
        "part",
        "branch",
        "literal",
        "finite",
        "files",
    }
    is_plain = all(limits.isdisjoint(token.roles) for token in words)
    return is_plain and (words[-1]["preposition"] == "with" or words[-1].text == "from")


def _is_way_to(deed: Tokens, name: str) -> bool:
    """ "Build packages with `pnpm build`", "hide errors with `@ts-ignore`"."""
    is_known = code_name(name) in identifiers() or name in constructs() or _MARKER.match(name)
    is_echoed = not set(name.split()[1:]).isdisjoint(spell(deed).lower().split())
    return bool(is_known or is_echoed) or any(token["evading"] for token in deed)


def _is_done_by(deed: Tokens, command: str) -> bool:
    """ "Stash with `git stash`" and "publish with `npm publish`" say one thing twice."""
    words = [token for token in meaningful(deed) if token.text.lower() not in tools().any_object]
    if len(words) != 1 or words[0].gloss:
        return False
    subcommand = command.split()[1:2]
    act = tools().act.get(words[0]["act"] or "")
    return subcommand == [words[0].text.lower()] or any(
        known.split()[:2] == command.split()[:2] for known in (act.commands if act else ())
    )


def has_one_use(name: str, *, replaced: bool) -> bool:
    """Whether a ban on it for some purpose is a ban outright, as one on `useEffect` is not."""
    bare = code_name(name).removesuffix("()")
    if bare in tools().general or bare in languages().general or bare in languages().keyword:
        return False
    construct = languages().construct.get(bare)
    if (construct and construct.vague and not replaced) or bare == "comment" or _is_type(bare):
        return False
    if name.startswith("git ") and " -" not in name and name.count(" ") == 1:
        return name == "git stash" or replaced
    is_known = bare in identifiers() or bare in libraries() or bare in languages().construct
    is_helper = re.fullmatch(r"(?!(?:use|on)[A-Z])[a-z][\w.]*[a-z][A-Z]\w+", bare) or _MARKER.match(
        name
    )
    return replaced or is_known or bool(is_helper) or name.startswith("-") or len(name.split()) > 1


def _is_type(name: str) -> bool:
    return name.istitle() and name[0].isalpha()


def as_place(condition: Tokens) -> Tokens:
    """ "When writing tests" is "in tests", and "when writing SQL queries" is for that purpose."""
    words = meaningful(condition)
    if not words or not words[0].text.split()[0].endswith("ing"):
        return []
    where = [token for token in words[1:] if not token["preposition"]]
    is_coding = (
        words[0]["verb"] in ("write", "edit", "create") or words[0].text.lower() == "working"
    )
    if is_coding and where and all(t["files"] or t["channel"] or t["area"] for t in where):
        return [word("in"), *(token for token in condition if token in where or token["join"])]
    limits = {"narrowing", "literal", "soft", "link", "finite"}
    if any(token.roles.keys() & limits for token in words):
        return []
    return [word("for"), unknown_purpose(words, occasion="when")]


def unknown_purpose(words: Tokens, **roles: str) -> Token:
    """A purpose that is none of the known jobs."""
    return Token(spell(words), 0, {"purpose": "", **roles})
