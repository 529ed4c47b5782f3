"""The question put to the model, and the answers that are accepted."""

from collections.abc import Iterable
from pathlib import Path
from string import Template
from typing import Annotated

import msgspec
from msgspec import Struct

from grudgelab.adherence.results import RuleResult
from grudgelab.adherence.unchecked import as_shown
from grudgelab.errors import InputError, PredicateError
from grudgelab.events.excerpts import excerpt
from grudgelab.events.redaction import MASK
from grudgelab.models import Message, Prompt
from grudgelab.models.prompts import at_most
from grudgelab.predicates.parser import FIELDS, parse
from grudgelab.predicates.syntax import Operator
from grudgelab.predicates.vocabulary import VOCABULARY
from grudgelab.rules.finding.disk import Disk

_SURROUNDINGS = 400


class _Primer(Struct, forbid_unknown_fields=True):
    text: str
    examples: dict[str, str]


class Proposal(Struct, frozen=True):
    reason: Annotated[str, at_most(200)]
    predicate: Annotated[str, at_most(500)]

    def __post_init__(self) -> None:
        if MASK in self.predicate:
            raise ValueError(f"The predicate holds {MASK}, which stands for a hidden secret.")
        try:
            if self.predicate.strip():
                parse(self.predicate)
        except PredicateError as error:
            raise ValueError(f"The predicate does not parse: {error}") from None


def _system() -> str:
    primer = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Primer)
    names: dict[str, Iterable[str]] = {
        "activities": VOCABULARY.activities,
        "files": VOCABULARY.files,
        "patterns": VOCABULARY.patterns,
        "requests": VOCABULARY.requests,
        "operators": list(Operator),
    }
    examples = (f"{rule} => {check or '(empty)'}" for rule, check in primer.examples.items())
    return Template(primer.text).substitute(
        {name: ", ".join(words) for name, words in names.items()},
        fields="\n".join(f"{verb}: {', '.join(fields)}" for verb, fields in FIELDS.items()),
        examples="\n".join(examples),
    )


_SYSTEM = _system()


def question(rule: RuleResult) -> Prompt:
    return Prompt(_SYSTEM, (Message("user", as_shown(rule) | {"around": _around(rule)}),))


def _around(rule: RuleResult) -> str | None:
    """A lead-in above the rule, or a fence below it, often carries half of its meaning."""
    try:
        text = Disk().required_source(rule.file).text
    except InputError:
        return None  # The rule is known only from a transcript's copy of its file.
    start = sum(len(line) + 1 for line in text.split("\n")[: rule.line - 1])
    return excerpt(text, start, start + len(rule.text), _SURROUNDINGS).text
