"""A predicate with the kind of rule that it checks."""

from msgspec import Struct

from grudgelab.predicates.syntax import After, Before, Never
from grudgelab.rules.model import Kind


class Check(Struct, frozen=True):
    kind: Kind
    predicate: Never | Before | After
