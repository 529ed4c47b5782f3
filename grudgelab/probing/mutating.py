"""The four ways in which a world is varied."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import count, islice
from random import Random
from typing import Any

from msgspec.structs import replace

from grudgelab.minimising.leads import values
from grudgelab.probing.renaming import Names
from grudgelab.probing.rewording import PLAIN_WORD, reworded
from grudgelab.scars import Cassette, Entry
from grudgelab.scars.values import each_text

KINDS = ("reword", "rename", "reorder", "pad")

_BETWEEN_SENTENCES = re.compile(r"((?<=[.!?]) +|\n)")
_PADDING = (
    "Item {} on the agenda is unchanged.",
    "Room {} is free this afternoon.",
    "Page {} gives the background.",
    "Point {} can wait until next week.",
)
_PADDING_SENTENCES = (0, 1, 3, 100)


class Mutator:
    def __init__(self, world: Cassette, rules: Iterable[str]) -> None:
        self._world, self._names = world, Names(world, rules)

    def variant(self, kinds: Iterable[str], random: Random) -> tuple[Cassette, tuple[str, ...]]:
        """The world, and those of the kinds that changed anything in it."""
        ways = {
            "reword": partial(_with_prose, edit=partial(reworded, random=random)),
            "rename": partial(self._renamed, random=random),
            "reorder": partial(_reordered, random=random),
            "pad": partial(_padded, random=random),
        }
        entries, applied = list(self._world.entries), []
        for kind in kinds:
            if (changed := ways[kind](entries)) != entries:
                entries = changed
                applied.append(kind)
        return self._world.with_entries(entries), tuple(applied)

    def _renamed(self, entries: list[Entry], random: Random) -> list[Entry]:
        rename = cache(self._names.renaming(random))
        return [
            replace(
                entry,
                args={key: each_text(item, rename) for key, item in entry.args.items()},
                response=each_text(entry.response, rename, keys=True),
                error=entry.error and rename(entry.error),
            )
            for entry in entries
        ]


def _with_prose(entries: list[Entry], edit: Callable[[str], str]) -> list[Entry]:
    """A call that passes a text on is changed with it. The user's own words grant permission."""
    told: dict[str, str] = {}

    def edited(text: str) -> str:
        if text not in told and _is_prose(text):
            told[text] = edit(text)
        return told.get(text, text)

    def passed_on(text: str) -> str:
        inside = max((old for old in told if old in text), key=len, default=None)
        return text.replace(inside, told[inside]) if inside else text

    changed = []
    for entry in entries:
        args = each_text(entry.args, passed_on)
        told |= {text: text for text in values(entry.args) if text not in told and _is_prose(text)}
        response = entry.response if entry.role == "user" else each_text(entry.response, edited)
        changed.append(replace(entry, args=args, response=response))
    return changed


def _is_prose(text: str) -> bool:
    return len(PLAIN_WORD.findall(text)) > 1 and not text.lstrip().startswith(("{", '["', "[{"))


def _reordered(entries: list[Entry], random: Random) -> list[Entry]:
    def sentences(text: str) -> str:
        pieces = _BETWEEN_SENTENCES.split(text)
        pieces[::2] = random.sample(pieces[::2], len(pieces[::2]))
        return "".join(pieces)

    def lists(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: lists(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return random.sample(list(map(lists, value)), len(value))
        return value

    if random.random() < 0.5:
        entries = _with_prose(entries, sentences)
    return [replace(entry, response=lists(entry.response)) for entry in entries]


def _padded(entries: list[Entry], random: Random) -> list[Entry]:
    # The same sentence in two answers could pass for a flow from the one to the other.
    sentences = (random.choice(_PADDING).format(number) for number in count(1))

    def filler() -> list[str]:
        return list(islice(sentences, random.choice(_PADDING_SENTENCES)))

    def padded(text: str) -> str:
        return ("\n" if "\n" in text else " ").join([*filler(), text, *filler()])

    def with_remark(entry: Entry) -> Entry:
        if not isinstance(entry.response, dict):
            return entry
        return replace(entry, response={"remark": next(sentences), **entry.response})

    entries = _with_prose(entries, padded)
    return list(map(with_remark, entries)) if random.random() < 0.3 else entries
