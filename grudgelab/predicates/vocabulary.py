"""The names that predicates may use, from vocabulary.toml."""

import os

from grudgelab.events.basics import Any, Struct
from grudgelab.events.precomputed import precomputed


class Activity(Struct, frozen=True):
    tasks: frozenset[str]
    commands: tuple[str, ...]
    perhaps: frozenset[str] = frozenset()


class Tasks(Struct, frozen=True):
    runners: frozenset[str]
    interpreters: frozenset[str]
    elsewhere: frozenset[str]
    not_wrappers: frozenset[str]
    default_target: frozenset[str]
    not_tasks: frozenset[str]
    catch_all: frozenset[str]
    catch_all_programs: frozenset[str]


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    lookups: frozenset[str]
    activities: dict[str, Activity]
    tasks: Tasks
    equivalents: dict[str, tuple[str, ...]]
    files: dict[str, tuple[str, ...]]
    requests: dict[str, tuple[str, ...]]
    patterns: dict[str, str]
    comments: dict[str, frozenset[str]]


@precomputed
def written_vocabulary() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "vocabulary.toml"), "rb") as file:
        return tomllib.load(file)


def _each(kind: type, lists: dict[str, list[str]]) -> dict[str, Any]:
    return {name: kind(words) for name, words in lists.items()}


def _vocabulary(written: dict[str, Any]) -> Vocabulary:
    activities = {
        name: Activity(
            frozenset(it["tasks"]), tuple(it["commands"]), frozenset(it.get("perhaps", ()))
        )
        for name, it in written["activities"].items()
    }
    return Vocabulary(
        frozenset(written["lookups"]),
        activities,
        Tasks(**_each(frozenset, written["tasks"])),
        _each(tuple, written["equivalents"]),
        _each(tuple, written["files"]),
        _each(tuple, written["requests"]),
        written["patterns"],
        _each(frozenset, written["comments"]),
    )


VOCABULARY = _vocabulary(written_vocabulary())
