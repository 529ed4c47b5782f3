"""Rules that give a name or a title by prefix or template: `feature/`, `<type>/<ticket>-<slug>`."""

import re

from grudgelab.predicates.syntax import Condition, Never, Operator, Regex
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import BANS
from grudgelab.rules.compiler.commands import run
from grudgelab.rules.compiler.knowledge import Form, tools
from grudgelab.rules.compiler.tokens import Tokens
from grudgelab.rules.model import Kind

# Git writes the subjects of merges, reverts and fixups itself.
GIT_OWN_SUBJECTS = "Merge |Revert |fixup! |squash! "

_SLOT = r"<[\w |-]+>|\{[\w |-]+\}"
_NUMBER_SLOT = re.compile(r"(?i)\W(?:ticket|issue|jira)(?:[ _-]?(?:id|number|num|key))?\W")
_BRANCH_PREFIX = re.compile(r"([a-z][\w-]*/)(?:\*|[<{].*)?")
_BRANCH_TEMPLATE = re.compile(rf"(?:{_SLOT})(?:{_SLOT}|[\w-])*/(?:{_SLOT}|[/_-])*")
_NEW_BRANCH = r"(?:checkout +-b|switch +-c|worktree +add(?: +\S+)? +-b) +['\"]?"


def branch_checks(words: Tokens, mood: str | None, forms: list[Form]) -> list[Check]:
    faults = [form.branch for form in forms if form.branch]
    names = [token.text for token in words if token["literal"]]
    prefixes = [re.escape(match[1]) for match in map(_BRANCH_PREFIX.fullmatch, names) if match]
    listed = "|".join(prefixes)
    if len(names) == 1 and mood not in BANS and _BRANCH_TEMPLATE.fullmatch(names[0]):
        faults.append(rf"(?!{_filled(names[0], '[^ /]+')})\w")
    # A lone prefix may be one entry of a list of them.
    elif len(names) == len(prefixes) > (mood is None):
        faults.append(f"(?:{listed})" if mood in BANS else rf"(?!{listed})\w")
    if not faults:
        return []
    misnamed = Condition("command", Operator.HAS, (Regex(_NEW_BRANCH + _any_of(faults)),))
    creating = tools().act["create_branch"].commands
    return [Check(Kind.NAMING, Never((run(*creating, where=misnamed),)))]


def _any_of(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})" if patterns[1:] else patterns[0]


def title_start(words: Tokens) -> Regex | None:
    """What a template such as `[<area>] <title>` fixes: the part before its first space."""
    names = [token.text for token in words if token["literal"]]
    template = re.sub(r"^\[([a-z]+)\]", r"[<\1>]", names[0]) if len(names) == 1 else ""
    start = re.match(rf"(\[(?:{_SLOT})\]:?|(?:{_SLOT}):) ", template)
    if start is None or "optional" in start[1]:
        return None
    return Regex(rf"\A(?:{_filled(start[1], '.{1,80}')} |{GIT_OWN_SUBJECTS})")


def _filled(template: str, anything: str) -> str:
    pieces = re.split(f"({_SLOT})", template)
    slots = [r"[\w#-]*\d" if _NUMBER_SLOT.fullmatch(slot) else anything for slot in pieces[1::2]]
    return "".join(re.escape(a) + b for a, b in zip(pieces[::2], [*slots, ""], strict=True))
