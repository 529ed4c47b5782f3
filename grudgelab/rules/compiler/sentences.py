"""Clauses that lean on a neighbour, made whole: ", never Y" and ": `command`"."""

from itertools import pairwise, takewhile

from msgspec import structs

from grudgelab.rules.compiler.blocks import Command
from grudgelab.rules.compiler.clauses import Clause, Link
from grudgelab.rules.compiler.context import is_unfinished
from grudgelab.rules.compiler.jobs import names_means
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import is_command, is_incidental, is_known_code, is_path
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.tokens import as_list, code_span, tokenise, word

_LONGEST_FENCE = 10


def is_instruction(clause: Clause) -> bool:
    words = meaningful(clause.body)
    if clause.mood in ("no", "only"):
        return not clause.subject and (clause.opener != "bracket") and bool(words)
    if clause.mood:
        modal = any(token["mood"] == "must" or " " in token.text for token in clause.tokens)
        return clause.mood != "fine" and (not clause.subject or modal)
    if not words or words[0].text.split()[0].lower().endswith(("s", "ed", "ing")):
        return False
    has_subject = clause.tokens[0]["filler"] == "placeholder"
    return (
        bool(words[0]["verb"] or words[0]["imperative"])
        and len(clause.tokens) > 1
        and not has_subject
    )


def may_instruct(clause: Clause) -> bool:
    """ "Bump `VERSION` whenever..." starts with no verb that we know, but describes nothing."""
    if clause.mood or clause.opener == "bracket" or len(clause.body) < 2:
        return False
    first, second, *rest = clause.body
    if any(token["finite"] for token in clause.body):
        return False
    if first.text.lower() == "please" or (first["imperative"] and clause.opener == "start"):
        return True
    if first.roles or not first.text.isalpha() or first.text.endswith(("s", "ed", "ing", "ly")):
        return False
    if first.text.lower() == "see":
        return False
    if second.text.endswith("s") and not (second["literal"] or second["noun"]):
        return False
    timed = clause.linked("before", "after", "whenever", "if", "unless", "finally", "rather")
    return bool(timed) or bool(second["literal"] and rest and clause.opener == "start")


def rejoin(clauses: list[Clause], fence: tuple[Command, ...]) -> list[Clause]:
    main = [clause for clause in clauses if clause.opener != "bracket"]
    if fence and main and (below := _fence_clause(fence, banned=main[-1].mood in (*BANS, "ask"))):
        main.append(below)
    joined = main[:1]
    for clause in main[1:]:
        previous = joined[-1]
        if (
            whole := _contrast(previous, clause)
            or _apposition(previous, clause)
            or _itemised(previous, clause)
        ):
            joined[-1] = whole
        elif _spells_out(joined[-1], clause):
            joined[-1] = structs.replace(clause, opener=joined[-1].opener)
        elif not _is_remark(joined[-1], clause) and not _is_caption(joined[-1], clause):
            joined[-1] = _sharing_exception(joined[-1], clause)
            joined.append(clause)
    return [*joined, *(clause for clause in clauses if clause.opener == "bracket")]


def _sharing_exception(previous: Clause, clause: Clause) -> Clause:
    """In "no commits, no pushes, unless I ask", the last comma extends the exception to both."""
    set_off = any(a["join"] == "comma" and b["link"] for a, b in pairwise(clause.tokens))
    if not set_off or clause.opener != "join" or previous.mood not in BANS or previous.links:
        return previous
    return structs.replace(previous, links=tuple(clause.linked("unless", "until", "without")))


def _spells_out(summary: Clause, clause: Clause) -> bool:
    """In "**No force push** - never force-push to main", only the second ban is exact."""
    if summary.mood not in BANS or summary.links or is_unfinished(summary):
        return False
    names = {token.text for token in summary.body if token["literal"] == "code"}
    if not names <= {token.text for token in clause.body}:
        return False  # The second is about something else.
    limited = clause.links or any(token["preposition"] for token in clause.body)
    return clause.mood in (*BANS, "only") and clause.opener in ("break", "colon") and bool(limited)


def _fence_clause(fence: tuple[Command, ...], *, banned: bool) -> Clause | None:
    """A fence reads as if its commands followed a colon. One with comments may offer choices."""
    lines = [command for command in fence if banned or not is_incidental(command.text)]
    if not 0 < len(lines) <= _LONGEST_FENCE:
        return None
    comments = [token for each in lines for token in tokenise(each.comment)]
    if banned and comments:
        return None  # It may show the right way beside the wrong one.
    optional = any(
        token["join"] == "or" or token["link"] == "if" or token["soft"] or token["mood"] == "only"
        for token in comments
    )
    join = "or" if banned or optional else "and"
    tokens = as_list(join, [code_span(each.text) for each in lines])
    return Clause(tokens, "colon", body=tokens)


def _contrast(chosen: Clause, clause: Clause) -> Clause | None:
    """ "Use `uv`, never `pip`" rejects `pip` only as far as it asks for `uv`."""
    words, first = meaningful(clause.body), meaningful(chosen.body)[:1]
    of_code = all(token["construct"] or is_known_code(token.text) for token in words[:1])
    rejects = clause.mood == "ban" or (clause.mood == "no" and of_code and clause.opener == "join")
    # "`a` is forbidden" and "must never be edited" stand on their own.
    rejects &= not any(token["verdict"] or token["manner"] == "be" for token in clause.tokens)
    if not rejects or clause.subject or not words or not first or clause.opener == "colon":
        return None
    if of_code and chosen.mood == "only" and not first[0]["verb"]:
        first = [word("use")]
        chosen = structs.replace(chosen, body=[*first, *chosen.body])
    if (
        words[0]["verb"]
        or (words[0]["act"] and not words[0]["literal"])
        or chosen.mood in BANS
        or chosen.linked("before")
    ):
        return None
    by_means = any(
        a["preposition"] == "with" and (b["literal"] or of_code) for a, b in pairwise(chosen.body)
    )
    if (
        first[0]["verb"] not in ("use", "run", "import")
        and not first[0]["literal"]
        and not by_means
        and not names_means(list(takewhile(lambda t: not t["literal"], meaningful(chosen.body))))
    ):
        return None
    if clause.opener == "break" and not any(token["literal"] for token in chosen.body):
        return None
    links = (*chosen.links, Link("rather", clause.body), *clause.links)
    return structs.replace(chosen, tokens=[*chosen.tokens, *clause.tokens], links=links)


def _apposition(named: Clause, clause: Clause) -> Clause | None:
    """In "run the tests before a PR: `just test`", the command names the tests."""
    commands = meaningful(clause.body)
    if clause.opener != "colon" or clause.mood or clause.links or is_unfinished(named):
        return None
    if not commands or not all(token["literal"] and is_command(token.text) for token in commands):
        return None
    if named.mood in BANS or not named.links or any(token["literal"] for token in named.body):
        return None
    activities = [token for token in named.body if token["activity"] or token["doing"]]
    if len(activities) == 1 and named.mood != "only":
        glossed = structs.replace(activities[0], gloss=tuple(commands))
        body = [glossed if token is activities[0] else token for token in named.body]
        return structs.replace(named, body=body)
    if any(token["preposition"] or token["soft"] for token in named.body) or named.subject:
        return None
    if len(commands) > 1 or not is_instruction(named) or "/" in commands[0].text[2:]:
        return None
    return structs.replace(named, body=[word("run"), *commands])


def _itemised(ban: Clause, clause: Clause) -> Clause | None:
    """ "Don't edit generated or cached folders: `a`, `b`" bans what it lists."""
    items, words = meaningful(clause.body), meaningful(ban.body)
    if ban.mood != "ban" or clause.opener != "colon" or clause.mood or clause.links or ban.subject:
        return None
    if not items or len(words) < 3 or words[0]["verb"] != "edit" or words[-1]["noun"] != "path":
        return None
    is_plain = not any(
        token["literal"] or token["preposition"] or token["limiting"] for token in words
    )
    are_paths = all(token["literal"] == "code" and is_path(token.text) for token in items)
    return structs.replace(ban, body=[words[0], *clause.body]) if is_plain and are_paths else None


def _is_remark(previous: Clause, clause: Clause) -> bool:
    """ "Read-only mode - no commits" describes the mode."""
    if any(t["form"] or t["text"] or is_known_code(t.text) for t in clause.body) or any(
        token["branch"] or token.text in tools().branch for token in clause.body
    ):
        return False
    return clause.mood == "no" and clause.opener != "colon" and not is_instruction(previous)


def _is_caption(previous: Clause, clause: Clause) -> bool:
    """In "`make ci` - run all tests", or "`make style`: RuboCop", the words describe it."""
    if clause.opener not in ("break", "colon") or clause.mood or clause.links or previous.links:
        return False
    if any(
        token["literal"] in ("code", "quote") or token["verb"] == "use" for token in clause.body
    ):
        return False
    roles = {role for token in clause.tokens for role in token.roles}
    return (
        all(token["literal"] and is_command(token.text) for token in previous.tokens)
        and bool(roles & {"activity", "doing", "literal"})
        and not roles & {"soft", "consent"}
    )
