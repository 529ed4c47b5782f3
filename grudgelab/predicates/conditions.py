"""Testing a `where` or `unless` condition on an act."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from grudgelab.events.basics import Any, Struct
from grudgelab.events.model import ToolCall
from grudgelab.events.paths import is_absolute, relative, resolve
from grudgelab.events.shell import UNKNOWN, command_field
from grudgelab.predicates.acts import Act
from grudgelab.predicates.leaves import leaves
from grudgelab.predicates.regions import code_of, comments_of, uncommented
from grudgelab.predicates.syntax import Condition, Operator, Verb
from grudgelab.predicates.text_patterns import TextPattern

_MOST_COMPARED = 1000
_COUNTABLE = (Operator.HAS, Operator.CONTAINS, Operator.LONGER_THAN)
_REGIONS = {"code": code_of, "comments": comments_of, "source": uncommented}
_ADDED_TEXT = frozenset({"text", *_REGIONS})


class Hit(Struct, frozen=True, gc=False):
    """A match, with the text that proves it."""

    text: str
    start: int
    end: int


class Near(Enum):
    SITUATION = auto()
    """The action's situation came up, and this is not the action."""
    MAYBE = auto()
    """The transcript cannot tell."""


# Looking up an enum member is slow, and these are on the hot path.
SITUATION, MAYBE = Near.SITUATION, Near.MAYBE
Match = Hit | Near | None
"""None means that the act has nothing to do with the action."""


class ConditionTest:
    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        self._field, self._operator = condition.field, condition.operator
        self._value = condition.values[0]
        searches = self._operator in (Operator.HAS, Operator.LACKS)
        terms = condition.values if searches else ()
        self._pattern = TextPattern(terms, exact_case=self._field in ("code", "source"))

    @property
    def counts_added_text(self) -> bool:
        return self._field in _ADDED_TEXT and self._operator in _COUNTABLE

    def refine(self, act: Act, hit: Hit, root: str) -> Match:
        """The hit, narrowed to the offending text if possible, provided the condition holds."""
        if act.new is not None and self._field in _ADDED_TEXT:
            return self._test_added(act, act.new, hit)
        if act.verb is Verb.CALL and isinstance(act.event, ToolCall):
            if self._field not in act.event.args:
                return SITUATION
            return self._test(act.event.args[self._field], hit)
        if act.verb is not Verb.SAY and self._field in _ADDED_TEXT:
            return None  # The shell line does not show what it writes.
        value = self._read(act, root)
        if value is None and self._field == "name":
            return None  # `git branch` also lists and deletes.
        return MAYBE if value is None else self._test(value, hit)

    def _read(self, act: Act, root: str) -> str | bool | None:
        match self._field:
            case "command":
                return act.line
            case "branch":
                elsewhere = act.command is not None and act.command.folder != ""
                branch = act.switched_to or act.event.at.branch
                return None if elsewhere or branch == UNKNOWN else branch
            case "name" if act.verb is not Verb.RUN:
                return act.subject.rpartition("/")[2]
            case "existing":
                return None if act.existing and act.may_be_own else act.existing
            case "path" if root == "/" and not act.event.at.project and is_absolute(act.subject):
                return None
            case "path":
                return relative(act.subject, root) or act.subject
            case "text":
                return act.subject
        return command_field(act.command, self._field) if act.command else None

    def _test(self, value: Any, hit: Hit) -> Match:
        if self._operator is Operator.EQUALS:
            return hit if _same_json(value, self._value) else SITUATION
        if self._operator is Operator.CONTAINS and isinstance(value, list):
            # A command is often given as a list of its words.
            words = [leaf for _, leaf in leaves(value) if isinstance(leaf, str)]
            value = " ".join(words) if words else None
        if not isinstance(value, str):
            return SITUATION
        if self._operator in (Operator.UNDER, Operator.NOT_UNDER):
            inside = _is_inside(resolve(value), resolve(self._value))
            return hit if inside == (self._operator is Operator.UNDER) else SITUATION
        span = next(iter(self._spans(value)), None)
        if span is None and UNKNOWN in value:
            return MAYBE
        if (span is None) != (self._operator is Operator.LACKS):
            return SITUATION
        proof = value[span[0] : span[1]] if span else value.partition("\n")[0]
        start = hit.text.find(proof) if proof else -1
        return hit if start < 0 else Hit(hit.text, start, start + len(proof))

    def _spans(self, text: str) -> Iterable[tuple[int, int]]:
        if self._operator is Operator.LONGER_THAN:
            lines = re.finditer(".+", text)
            return (line.span() for line in lines if len(line[0]) > self._value)
        if self._operator is Operator.CONTAINS:
            start = text.find(self._value)
            return [(start, start + len(self._value))] if start >= 0 else []
        return self._pattern.spans(text) if self._pattern.may_occur_in(text) else ()

    def _test_added(self, act: Act, text: str, hit: Hit) -> Match:
        """An edit is blamed for what it adds, not for what it carries over or rewords."""
        if self._operator not in _COUNTABLE:
            return self._test(self._region(text, act.subject), hit)
        added = self.additions(act, text)
        return added[0] if added else SITUATION

    def additions(self, act: Act, text: str) -> list[Hit]:
        """As many occurrences as the edit has more than before, those on new lines first."""
        if not (spans := self.occurrences(text, act.subject)):
            return []
        if old := act.replaced():
            lines = set(map(str.strip, old.split("\n")))
            more = len(spans) - len(self.occurrences(old, act.subject))
            spans = sorted(
                spans[:_MOST_COMPARED], key=lambda span: line_at(text, span[0]) in lines
            )[: max(more, 0)]
        return [Hit(text, *span) for span in spans[:_MOST_COMPARED]]

    def occurrences(self, text: str, path: str) -> list[tuple[int, int]]:
        if self._operator is Operator.HAS and not self._pattern.may_occur_in(text):
            return []
        return list(self._spans(self._region(text, path)))

    def _region(self, text: str, path: str) -> str:
        return _REGIONS[self._field](text, path) if self._field in _REGIONS else text


def _is_inside(path: str, root: str) -> bool:
    if (rest := relative(path, root)) is None:
        return False
    first = rest.partition("/")[0]
    # `../../x` starts with `..` and still leaves it. A colon marks a drive or an address.
    return first != ".." and not (root == "." and ":" in first)


def line_at(text: str, position: int) -> str:
    end = text.find("\n", position)
    return text[text.rfind("\n", 0, position) + 1 : end if end >= 0 else None].strip()


def _same_json(left: Any, right: Any) -> bool:
    """Equality in which true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same_json(v, right[k]) for k, v in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_same_json, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)
