"""Stage 6: a block's clauses read together, since later words can limit earlier ones."""

from itertools import product

from msgspec import Struct, field, structs

from grudgelab.rules.compiler.antecedents import with_antecedent
from grudgelab.rules.compiler.blocks import Command
from grudgelab.rules.compiler.caveats import (
    allows_at_times,
    amended,
    is_about_another,
    is_caveat,
    offers_remedy,
    on_request,
    speaks_of_asking,
)
from grudgelab.rules.compiler.checks import Check, banned_targets
from grudgelab.rules.compiler.choices import without_presumed_rivals
from grudgelab.rules.compiler.clauses import Clause, Link, read_clauses
from grudgelab.rules.compiler.context import Context, complete, enter, is_unfinished, under
from grudgelab.rules.compiler.errors import UnclearError, unread_limit
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.literals import is_command, is_known_code
from grudgelab.rules.compiler.meaning import clause_checks
from grudgelab.rules.compiler.merging import without_repeats
from grudgelab.rules.compiler.remedies import sparing_forms, with_remedy
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.sentences import is_instruction, may_instruct, rejoin
from grudgelab.rules.compiler.tokens import Tokens, starts_with
from grudgelab.rules.compiler.topics import narrow

LONGEST_SENTENCE = 150
"""In tokens. Nobody states a rule at greater length, and the limit keeps reading linear."""
MOST_CHECKS = 50
_REACH_OF_PRONOUN = 3


class Reading(Struct):
    """What is known so far of one rule."""

    checks: list[Check] = field(default_factory=list)
    reason: str | None = None
    left_out: str | None = None
    """Why some ban in it has no check."""
    instructs: bool = False
    concrete: bool = False
    inherits: bool = False
    """Its mood or its conditions come from a lead-in."""
    caveats: list[Clause] = field(default_factory=list)
    """Exceptions with no check before them: they belong to the rule above."""
    earlier: list[Clause] = field(default_factory=list)
    """The last few clauses, which a pronoun may point back at."""

    def read(self, sentence: Tokens, context: Context, fence: tuple[Command, ...]) -> Context:
        """Take in one sentence. Returns the context of a list that it introduces."""
        if len(sentence) > LONGEST_SENTENCE or len(self.checks) > MOST_CHECKS:
            self.instructs = self.concrete = True
            self.checks, self.reason = [], "too long to read safely"
            return Context(structs.replace(context.topic, doubt="a very long sentence"))
        if sentence[0]["soft"] == "exception":
            self.amend(Clause(sentence, "start"))
            return Context(structs.replace(context.topic, doubt=sentence[0].text))
        inner = context
        clauses = rejoin(read_clauses(sentence), fence)
        for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
            own = with_antecedent(clause, self.earlier)
            whole = complete(context, own)
            self.inherits |= clause is clauses[0] and whole != own
            if not _names_next(clause, following):
                self._take(
                    whole if own is clause else _past_description(whole, self.earlier), context
                )
            self.earlier = [*self.earlier, clause][-_REACH_OF_PRONOUN:]
            if _heads_list(clause, clauses):
                inner = enter(context, clause)
            elif clause.opener != "bracket":
                inner = enter(context, clause)
                context = _next_context(context, inner, whole, following)
        return inner

    def _take(self, clause: Clause, context: Context) -> None:
        if clause.opener == "bracket" and _spells_out_choice(clause, checked=bool(self.checks)):
            clause = structs.replace(clause, opener="break")
        instructs = is_instruction(clause) or may_instruct(clause)
        self.instructs |= instructs
        self.concrete |= instructs and _is_concrete(clause)
        try:
            checks = clause_checks(clause, context)
        except UnclearError as unclear:
            checks = []
            self.reason = self.reason or (str(unclear) if instructs else None)
            if instructs and clause.mood in BANS and _is_concrete(clause):
                self.left_out = self.left_out or str(unclear)
        self.left_out = self.left_out or next((check.left_out for check in checks), None)
        is_remedy = not (clause.mood or clause.links) and _widens(checks, self.checks)
        if is_remedy or _is_for_occasion(checks, self.earlier):
            checks = []
        if checks:
            self.add(checks)
        elif allows_at_times(clause, self.checks) or (
            is_caveat(clause) and not is_about_another(clause, self.checks)
        ):
            self.amend(clause)
        elif speaks_of_asking(clause):
            self.checks = [on_request(check) for check in self.checks]
        if not checks and clause.mood not in BANS and any(t["approving"] for t in clause.tokens):
            self.checks = [sparing_forms(check, clause.tokens) for check in self.checks]
        if not checks and clause.mood not in BANS and offers_remedy(clause):
            self.checks = [with_remedy(check, clause.body) for check in self.checks]

    def add(self, checks: list[Check]) -> None:
        self.checks = without_repeats(without_presumed_rivals([*self.checks, *checks]))

    def amend(self, caveat: Clause) -> None:
        if not self.checks:
            self.caveats.append(caveat)
            return
        try:
            self.checks = [amended(check, caveat) for check in self.checks]
        except UnclearError:
            self.checks, self.reason = [], str(unread_limit(caveat.tokens))


def _heads_list(clause: Clause, clauses: list[Clause]) -> bool:
    """The bracket of "Build output (do not edit)" or "Checks (run before committing)"."""
    title = clauses[0]
    is_title = len(clauses) == 2 and not title.links and title.mood in (None, "must")
    names_nothing = not any(token["literal"] or token["narrowing"] for token in title.tokens)
    orders = any(token["verb"] for token in clause.body) and (clause.mood == "ban" or clause.links)
    return (
        clause.opener == "bracket"
        and is_title
        and names_nothing
        and bool(orders)
        and is_unfinished(clause)
    )


def _is_concrete(clause: Clause) -> bool:
    roles = {"literal", "act", "text", "construct"}
    return any(token.roles.keys() & roles for token in clause.tokens)


def _spells_out_choice(bracket: Clause, *, checked: bool) -> bool:
    """ "(`list[str]`, not `List[str]`)", or "(never `npx`)" after "only `yarn`"."""
    rejected = [token for link in bracket.linked("rather") for token in meaningful(link.tokens)]
    if rejected:
        return checked or all(is_known_code(token.text) for token in rejected)
    names_commands = all(is_command(token.text) for token in meaningful(bracket.body))
    return checked and bracket.mood == "ban" and names_commands


def _names_next(label: Clause, following: Clause | None) -> bool:
    """In "Lint: `make style`", the command is the duty, and the label is no second one."""
    is_word = len(label.tokens) == 1 and bool(
        label.tokens[0]["doing"] or label.tokens[0]["activity"]
    )
    rest = following.tokens if following and following.opener in ("colon", "break") else ()
    if len(label.tokens) == 1 and label.tokens[0]["soft"] == "hedge":  # "Acceptable: use `a`"
        return any(token["verb"] in ("use", "run") for token in rest[:1])
    return is_word and any(token["literal"] and is_command(token.text) for token in rest[:1])


def _past_description(clause: Clause, earlier: list[Clause]) -> Clause:
    """The description that a pronoun points at is no condition: "`a` is generated, don't edit"."""
    described = [each.tokens for each in earlier if not each.links]
    links = tuple(link for link in clause.links if link.tokens not in described)
    return structs.replace(clause, links=links)


def _next_context(
    outer: Context, inner: Context, clause: Clause, following: Clause | None
) -> Context:
    if following and following.opener == "colon":
        return inner
    if following and following.opener == "break" and is_unfinished(clause):
        is_remedy = clause.mood in BANS and any(t["verb"] == "use" for t in following.body[:1])
        return outer if is_remedy else inner
    # A fronted condition covers the rest of its sentence; a mood does not.
    links = [link for link in clause.links if link.fronted]
    topic = outer.topic if is_instruction(clause) else narrow(outer.topic, clause.tokens)
    if (
        following
        and following.opener == "join"
        and not clause.linked("rather")
        and not any(token["form"] for token in (*clause.tokens, *following.tokens))
        and (clause.subject or not is_instruction(clause))
    ):
        links.append(Link("if", clause.tokens, fronted=True))
    if following and following.mood in BANS and following.opener != "bracket":
        links += _where_used(clause)
    return Context(topic, under(links), outer.label)


def _where_used(clause: Clause) -> list[Link]:
    """In "use `a` inside workers - never use `b`", the ban holds only there too."""
    body = clause.body
    at = next((i for i, token in enumerate(body) if token.text in ("inside", "within")), 0)
    is_choice = at and body[0]["verb"] == "use" and clause.mood not in BANS
    return [Link("place", body[at:], fronted=True)] if is_choice else []


def _is_for_occasion(checks: list[Check], earlier: list[Clause]) -> bool:
    """ "If you see a chat link, use `a`. Don't use `curl`" does not ban all of `curl`."""
    occasions = [link for clause in earlier[-2:] for link in clause.linked("if") if link.fronted]
    targets = banned_targets(checks)
    return bool(occasions and targets) and tools().general.issuperset(targets)


def _widens(later: list[Check], earlier: list[Check]) -> bool:
    """After "never `pip install`", "use `uv`" is the remedy, and no ban on all of `pip`."""
    pairs = product(banned_targets(earlier), banned_targets(later))
    return any(form != wide and starts_with(form, wide) for form, wide in pairs)
