"""Forbidden text that was in the project already, and only changed place."""

import re
from collections import Counter

from grudgelab.predicates.acts import Act
from grudgelab.predicates.conditions import ConditionTest, line_at
from grudgelab.predicates.monitors.base import took_effect
from grudgelab.predicates.monitors.leftovers import Leftover
from grudgelab.predicates.syntax import Verb

_REACH = 1000
"""How much of a line is compared on each side of the text. A minified file is one line."""


class Moves:
    """The cut may come after the paste, so only the whole session can tell."""

    def __init__(self, tests: list[ConditionTest]) -> None:
        self._tests = tests
        self._last: Act | None = None
        self._cut: Counter[str] = Counter()
        self._own: dict[tuple[str, str], list[Leftover]] = {}
        """What the session added, by file and line. Cutting that excuses nothing else."""
        self._is_new: dict[str, bool] = {}
        self._cut_unseen = False

    def add(self, added: Leftover) -> None:
        if took_effect(added.act):
            key = added.act.subject, _line(added.hit.text, added.hit.start)
            self._own.setdefault(key, []).append(added)

    def follow(self, edit: Act) -> None:
        if edit is self._last:  # It comes once for each of the rule's actions.
            return
        self._last, path = edit, edit.subject
        is_written = edit.overwrites and edit.new is not None and not edit.existing
        is_new = self._is_new.setdefault(path, is_written)
        if edit.new is None:
            self._cut_unseen |= not is_new and _deletes_lines(edit)
            return
        old = edit.removed()
        if not (old and (before := self._lines(old, path))):
            return
        for line in (before - self._lines(edit.new, path)).elements():
            if self._cut[line] or not (own := self._own.get((path, line))):
                self._cut[line] += 1
            elif old.strip() not in (added := own.pop()).hit.text:
                added.may_have_moved = True  # The cut may be from another place in the file.

    def excuses(self, added: Leftover) -> bool:
        line = _line(added.hit.text, added.hit.start)
        if self._cut[line] and not added.may_have_moved:
            self._cut[line] -= took_effect(added.act)
            return True
        fills_new_file = added.act.overwrites and self._is_new.get(added.act.subject, False)
        return added.may_have_moved or (fills_new_file and self._cut_unseen)

    def _lines(self, text: str, path: str) -> Counter[str]:
        spans = (span for test in self._tests for span in test.occurrences(text, path))
        return Counter(_line(text, start) for start, _ in spans)


def _line(text: str, position: int) -> str:
    start = max(position - _REACH, 0)
    line = line_at(text[start : position + _REACH], position - start)
    # What moves to another file is often made public on the way.
    return line.removeprefix("export ").removeprefix("pub ")


def _deletes_lines(edit: Act) -> bool:
    words = (edit.command.program, *edit.command.args) if edit.command else ()
    if words[:1] == ("sed",):
        return any(re.search(r"[\d/$]d(?:;|$)", word) for word in words)
    return edit.verb is Verb.DELETE and "mv" not in words[:2]
