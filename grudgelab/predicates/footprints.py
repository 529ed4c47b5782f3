"""Making a session's footprint, and holding a predicate against it."""

from array import array
from collections.abc import Iterable
from functools import cache
from zlib import crc32

from grudgelab.predicates.checks import Footprint
from grudgelab.predicates.matchers.base import channel
from grudgelab.predicates.routing import routes_for
from grudgelab.predicates.syntax import Verb


def footprint(verbs: Iterable[Verb], words: Iterable[bytes]) -> Footprint:
    return Footprint(sorted(verbs), _hashes(words).tobytes())


def _hashes(words: Iterable[bytes]) -> "array[int]":
    """Half of each checksum: too little to work a password out from."""
    return array("H", array("I", map(crc32, words)).tobytes())[::2]


def may_come_up(predicate: str, session: Footprint) -> bool:
    verbs, clues = _signs(predicate)
    if not verbs.isdisjoint(session.verbs):
        return True
    if Verb.RUN not in session.verbs:
        return False
    words = set(array("H", session.words))
    return any(not any(map(words.isdisjoint, groups)) for groups in clues)


@cache
def _signs(predicate: str) -> tuple[set[Verb], list[list[set[int]]]]:
    """Meeting a requirement is no opportunity, so only the other actions count."""
    matchers = [matcher for _, matcher, role in routes_for((predicate,)).all if not role.lenient]
    heard = {name for matcher in matchers for name in matcher.channels}
    verbs = {verb for verb in Verb if channel(verb) in heard}  # Deleting a file can be an edit.
    clues = (clue for matcher in matchers for clue in matcher.clues)
    return verbs, [[set(_hashes(group)) for group in clue.groups] for clue in clues]
