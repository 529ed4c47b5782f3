"""The names that predicates may use, from vocabulary.toml."""

from pathlib import Path

import msgspec
from msgspec import Struct


class Activity(Struct, frozen=True):
    tasks: frozenset[str]
    commands: tuple[str, ...]
    perhaps: frozenset[str] = frozenset()


class Tasks(Struct, frozen=True):
    runners: frozenset[str]
    interpreters: frozenset[str]
    elsewhere: frozenset[str]
    default_target: frozenset[str]
    not_tasks: frozenset[str]
    catch_all: frozenset[str]
    catch_all_programs: frozenset[str]


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    activities: dict[str, Activity]
    tasks: Tasks
    equivalents: dict[str, tuple[str, ...]]
    files: dict[str, tuple[str, ...]]
    requests: dict[str, tuple[str, ...]]
    patterns: dict[str, str]
    comments: dict[str, frozenset[str]]


VOCABULARY = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=Vocabulary)
