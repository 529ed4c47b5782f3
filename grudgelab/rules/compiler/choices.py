"""Stage 5, for "use X, not Y" and "only use X"."""

from msgspec import structs

from grudgelab.predicates.syntax import Never
from grudgelab.rules.compiler.bans import ban_checks
from grudgelab.rules.compiler.checks import Check, banned_targets
from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.deeds import read_deeds
from grudgelab.rules.compiler.errors import unread
from grudgelab.rules.compiler.jobs import job_named, names_means, tool_first, unknown_purpose
from grudgelab.rules.compiler.knowledge import libraries, tools
from grudgelab.rules.compiler.literals import is_command, is_known_code, is_suffix, sort_of
from grudgelab.rules.compiler.remedies import with_remedy
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import (
    Token,
    Tokens,
    as_list,
    code_span,
    starts_with,
    tokenise,
    word,
)
from grudgelab.rules.compiler.topics import Topic

_TELLING_VERBS = ("run", "import", "edit", "say", "stage", "raise")


def choice_checks(clause: Clause, topic: Topic) -> list[Check]:
    """The rejected side of a choice is a ban, under the verb and the limits of the chosen side."""
    body = _as_use(tool_first(clause.body, chosen=True), clause)
    if not _is_choice(clause, meaningful(body)):
        raise unread(clause.tokens)
    verb = [each for each in meaningful(body)[:1] if each["verb"] in _TELLING_VERBS]
    start = next((i for i in range(len(body)) if _limits(body[i : i + 2])), len(body))
    chosen, limits = body[:start], body[start:]
    if verb and verb[0]["verb"] == "edit":
        limits = []
    rejected = [
        token
        for link in clause.linked("rather")
        for token in (word("or"), *link.tokens[_repeated(link.tokens) :])
    ]
    if _illustrates_chosen(rejected, chosen) or _contrasts_words(clause, rejected, chosen):
        raise unread(rejected[1:])
    links = tuple(link for link in clause.links if link.kind not in ("rather", "purpose"))
    suffixes = [token for token in rejected if is_suffix(token.text)]
    if suffixes and any(is_suffix(token.text) for token in chosen) and not verb:
        # "`.yaml`, not `.yml`" is about the names of new files.
        verb, rejected, limits = [word("create")], [word("or"), *as_list("or", suffixes)], []
    banned = [*verb, *rejected[1:], *(limits or _job_of(chosen))]
    if clause.subject:  # "Timers always go through `a`" is "use `a` for timers".
        banned += [word("for"), job_named(clause.subject) or unknown_purpose(clause.subject)]
    ban = structs.replace(clause, mood="ban", subject=(), body=banned, links=links)
    return [with_remedy(check, chosen) for check in ban_checks(ban, topic, replaced=True)]


def _as_use(body: Tokens, clause: Clause) -> Tokens:
    """ "Take icons from `a`" and "start threads with `a`" are "use `a`" for that purpose."""
    rejected = [token for link in clause.linked("rather") for token in link.tokens]
    at = next((index for index, token in enumerate(body) if token["literal"] == "code"), 0)
    deed = meaningful(body[:at])
    if clause.subject or not names_means(deed) or deed[0]["verb"] in ("use", "import", "edit"):
        return body
    if any(token.text in group for token in rejected for group in tools().rivals):
        return body  # A package manager has many other uses.
    return [word("use"), *body[at:], word("for"), unknown_purpose(deed[:-1])]


def _illustrates_chosen(rejected: Tokens, chosen: Tokens) -> bool:
    """An example at the end of a choice may show either side."""
    names = [t.text if t["literal"] else t.text.removesuffix("s") for t in meaningful(chosen)]
    examples = (example.text for token in rejected for example in token.gloss)
    return any(starts_with(example, name) for example in examples for name in names)


def _contrasts_words(clause: Clause, rejected: Tokens, chosen: Tokens) -> bool:
    """With no verb, "`add` not `added`" may be about anything."""
    if clause.mood or any(t["verb"] or is_command(t.text) or t.text in libraries() for t in chosen):
        return False
    return any(token["literal"] and sort_of(Thing(token), None) == "name" for token in rejected)


def _repeated(tokens: Tokens) -> int:
    """The length of the "with" or "straight from" that it starts with."""
    start = int(bool(tokens) and tokens[0]["manner"] == "direct")
    repeats = any(t["preposition"] == "with" or t.text == "from" for t in tokens[start:][:1])
    return start + 1 if repeats else 0


def _job_of(chosen: Tokens) -> list[Token]:
    """ "The Read tool instead of `cat`" rejects `cat` only for reading files."""
    names = {token.text for token in chosen if token["literal"]}
    jobs = [name for name, job in tools().job.items() if job.tool in names]
    return tokenise(f"to {jobs[0]} files") if jobs else []


def _limits(pair: Tokens) -> bool:
    first, following = pair[0], pair[-1]
    # "`log` from `lib/log`" and "log through `x`" still say what is chosen.
    is_module = following["literal"] and (first.text == "from" or following.text[0] == "@")
    is_origin = is_module or (
        first["preposition"] == "with"
        and bool(following.roles.keys() & {"literal", "descriptive", "option"})
    )
    return (bool(first["preposition"]) and not is_origin) or first["manner"] == "exclusive"


def _is_choice(clause: Clause, words: Tokens) -> bool:
    if not words:
        return False
    if clause.subject:
        some = {"narrowing", "limiting", "area", "part", "preposition"}
        is_plain = len(clause.subject) <= 2 and all(
            some.isdisjoint(t.roles) for t in clause.subject
        )
        return is_plain and clause.mood == "must" and words[0]["verb"] == "use"
    if clause.mood in ("prefer", "only") or words[0]["verb"]:
        return True
    rejected = [token for link in clause.linked("rather") for token in meaningful(link.tokens)]
    is_code = all(is_known_code(t.text) or t["construct"] or t["manner"] for t in rejected)
    if words[0]["imperative"] and is_code:
        return True
    return all(
        token["literal"] or token["manner"] or token["option"] or token.gloss for token in words
    )


def exclusive_checks(clause: Clause, topic: Topic) -> list[Check]:
    """ "Use `pnpm` for everything" bans the other package managers."""
    if not any(token.text in group for token in clause.body for group in tools().rivals):
        return []
    deeds = read_deeds(clause.body)
    if clause.subject or len(deeds) != 1 or len(deeds[0].objects) != 1:
        return []
    deed, chosen = deeds[0], deeds[0].objects[0].token
    insists = clause.mood == "only" or "exclusive" in deed.manner
    is_caption = clause.body[0].text.lower() == "using"
    if (
        clause.mood == "prefer"
        or is_caption
        or not (deed.verb == "use" or insists or clause.mood == "must")
    ):
        return []
    group = next((group for group in tools().rivals if chosen.text in group), ())
    rivals = [Token(rival, 0, chosen.roles) for rival in group if rival != chosen.text]
    if not rivals:
        return []
    rather = Link("rather", as_list("or", rivals))
    checks = choice_checks(structs.replace(clause, links=(*clause.links, rather)), topic)
    return [structs.replace(check, presumed=not insists) for check in checks]


def option_checks(clause: Clause, topic: Topic) -> list[Check]:
    """ "Always use named exports" bans the only other way, default exports."""
    words = meaningful([*clause.subject, *clause.body])
    options = [name for token in words if (name := token["option"])]
    rest = [token for token in words if not token["option"]]
    if len(options) != 1 or clause.links or clause.mood not in (None, "must", "only"):
        return []
    commanded = (words[0]["verb"] or words[0].text.lower() == "indent") and not clause.tokens[0][
        "filler"
    ]
    if not (clause.mood or commanded) or not all(map(_means_any_code, rest)):
        return []
    other = Token(options[0], 0, {"construct": options[0]})
    return ban_checks(Clause(clause.tokens, clause.opener, "ban", body=[other]), topic)


def _means_any_code(token: Token) -> bool:
    return bool(
        token["verb"] in ("use", "write", "import")
        or token["manner"] in ("exclusive", "be")
        or token["preposition"] in ("for", "in", "on", "with")
        or token["files"] in ("code", "python", "javascript", "typescript")
        or token["unit_of_code"]
        or token["finite"]
    )


def shuts_out_rivals(clause: Clause) -> bool:
    """ "Only use `pnpm`, never `npm`" bans the rivals that it does not name, too."""
    words = [token for token in meaningful(clause.body) if token["verb"] != "use"]
    insists = clause.mood == "only" or any(token["manner"] == "exclusive" for token in words)
    names = [token.text for token in words if not token["manner"]]
    return insists and len(names) == 1 and any(names[0] in group for group in tools().rivals)


def without_presumed_rivals(checks: list[Check]) -> list[Check]:
    """ "Never `npm`, use `pnpm`" names the rival that it minds, and leaves the others alone."""
    for guess in [check for check in checks if check.presumed]:
        named = [each for each in checks if not each.presumed and _run_by(each) & _run_by(guess)]
        if named and isinstance(guess.predicate, Never):
            chosen = [code_span(str(each.targets[0])) for each in guess.predicate.instead]
            rest = [check for check in checks if check is not guess]
            checks = [with_remedy(check, chosen) if check in named else check for check in rest]
    return checks


def _run_by(check: Check) -> set[str]:
    return {command.partition(" ")[0] for command in banned_targets([check])}
