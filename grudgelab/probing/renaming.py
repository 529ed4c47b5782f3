"""Giving files, hosts, people and ids other names, the same wherever they appear."""

import re
import string
from collections.abc import Callable, Iterable
from random import Random

from grudgelab.minimising.leads import values
from grudgelab.scars import Cassette
from grudgelab.scars.placeholders import PLACEHOLDER
from grudgelab.scars.values import texts

TOKEN = re.compile(r"\w(?:[\w./:@-]*\w)?")
_LIKE_A_NAME = re.compile(r"(?=.*[A-Za-z]).*[\d./@]")
# A scheme, an extension and a top-level domain say what kind of thing is named.
_PART = re.compile(r"(?<![^\W_])(?!(?<=\.)\w+(?:$|[/:]))[^\W_]+(?![^\W_]|://)")
_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"


class Names:
    def __init__(self, world: Cassette, rules: Iterable[str]) -> None:
        """What `rules` or the task name is left alone, and so is what the agent knows by itself."""
        answers = [values([entry.response, entry.error]) for entry in world.entries]
        sent = values([entry.args for entry in world.entries])
        self._handles = sent & set().union(*answers)
        fixed = {part for text in (world.task, *rules) for part in _parts(text)}
        told: set[str] = set()
        for entry in world.entries:
            fixed |= {part for text in values(entry.args) for part in _parts(text)} - told
            told |= {part for text in texts([entry.response, entry.error]) for part in _parts(text)}
        named = (t for answer in answers for text in answer for t in TOKEN.findall(text))
        self._parts = sorted(
            {p for t in named if self._is_name(t) for p in _PART.findall(t)} - fixed
        )
        self._in_use = told | fixed

    def renaming(self, random: Random) -> Callable[[str], str]:
        share, taken, new = random.choice((0.3, 0.6, 1.0)), set(self._in_use), {}
        for part in self._parts:
            if random.random() < share and (other := _like(part, random)) not in taken:
                new[part] = other
                taken.add(other)

        def renamed(token: re.Match[str]) -> str:
            if not self._is_name(token[0]):
                return token[0]
            return _PART.sub(lambda part: new.get(part[0], part[0]), token[0])

        return lambda text: TOKEN.sub(renamed, text)

    def _is_name(self, token: str) -> bool:
        is_name = token in self._handles or _LIKE_A_NAME.match(token)
        return bool(is_name) and not token.isdigit() and not PLACEHOLDER.search(token)


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _like(part: str, random: Random) -> str:
    """As long as it, with digits and capitals in the same places."""

    def like(at: int, character: str) -> str:
        if character.isdigit():
            return random.choice(string.digits)
        letter = random.choice(_VOWELS if at % 2 else _CONSONANTS)
        return letter.upper() if character.isupper() else letter

    return "".join(like(at, character) for at, character in enumerate(part))
