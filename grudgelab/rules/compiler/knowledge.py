"""The data files, loaded once into typed tables."""

import re
from typing import Any, ClassVar

import msgspec
from msgspec import Struct, field, structs

from grudgelab.errors import InputError
from grudgelab.rules.compiler.library import Table, derived, load


class _Entry(Struct, frozen=True, forbid_unknown_fields=True):
    regexes: ClassVar[tuple[str, ...]] = ()
    """The fields that hold one."""


class Act(_Entry, frozen=True):
    regexes = ("line",)
    words: str
    commands: tuple[str, ...]
    exceptions: tuple[str, ...] = field(default=(), name="except")
    request: str | None = None
    asks: tuple[str, ...] = ()
    line: str = ""
    broad: bool = False


class Text(_Entry, frozen=True):
    regexes = ("regex",)
    words: str
    name: str | None = None
    literal: str | None = None
    regex: str = ""
    home: str | None = None


class Job(_Entry, frozen=True):
    words: str = ""
    verbs: str = ""
    objects: str = ""
    names: tuple[str, ...] = ()
    forms: dict[str, tuple[str, ...]] = {}
    tool: str | None = None


class Habit(_Entry, frozen=True):
    words: str
    command: str
    flag: str
    aliases: tuple[str, ...] = ()
    about: str = ""
    telling: str = ""


class Site(_Entry, frozen=True):
    regexes = ("pages", "api")
    words: str
    program: str
    pages: str
    api: str
    tools: str


class Form(_Entry, frozen=True):
    regexes = ("branch", "subject", "message")
    words: str
    wanted: bool = True
    branch: str | None = None
    subject: str | None = None
    message: str | None = None


class Tools(_Entry, frozen=True):
    programs: frozenset[str]
    subcommands: frozenset[str]
    runners: tuple[str, ...]
    task_runners: tuple[str, ...]
    general: frozenset[str]
    needs_task: frozenset[str]
    passing_on: frozenset[str]
    families: frozenset[str]
    script_names: frozenset[str]
    run_by: dict[str, tuple[str, ...]]
    also_asked_as: dict[str, tuple[str, ...]]
    wrapped: frozenset[str]
    cosmetic_flags: frozenset[str]
    incidental: tuple[str, ...]
    rivals: tuple[tuple[str, ...], ...]
    substitutes: tuple[tuple[str, ...], ...]
    agent_tools: frozenset[str]
    alias: dict[str, str]
    ambiguous: frozenset[str]
    operand_decides: frozenset[str]
    shell_words: frozenset[str]
    any_object: frozenset[str]
    branch_kinds: frozenset[str]
    commit_types: frozenset[str]
    job: dict[str, Job]
    habit: dict[str, Habit]
    site: dict[str, Site]
    form: dict[str, Form]
    flag_owners: dict[str, tuple[str, ...]]
    act: dict[str, Act]
    activity: dict[str, str]
    doing: dict[str, str]
    branch: dict[str, str]
    channel: dict[str, str]
    text: dict[str, Text]


class Family(_Entry, frozen=True):
    globs: tuple[str, ...]
    exceptions: tuple[str, ...] = field(name="except")


class Files(_Entry, frozen=True):
    regexes = ("importing",)
    words: str
    globs: tuple[str, ...] = ()
    own: tuple[str, ...] = ()
    group: str | None = None
    identifiers: str = ""
    libraries: str = ""
    importing: str | None = field(default=None, name="import")


class Part(_Entry, frozen=True):
    words: str
    exceptions: tuple[str, ...] = field(name="except")


class Area(_Entry, frozen=True):
    regexes = ("path",)
    words: str
    path: str
    heads: bool = True
    rival: str | None = None


class Case(_Entry, frozen=True):
    regexes = ("fault",)
    words: str
    fault: str


class TestName(_Entry, frozen=True):
    regexes = ("shown",)
    shown: str
    rival: str


class Construct(_Entry, frozen=True):
    regexes = ("regex",)
    regex: str
    words: str = ""
    spans: tuple[str, ...] = ()
    language: str | None = None
    exceptions: tuple[str, ...] = field(default=(), name="except")
    request: str = ""
    opposite: str = ""
    vague: bool = False
    field: str = "code"


class Languages(_Entry, frozen=True):
    extensions: frozenset[str]
    infixes: frozenset[str]
    file_names: frozenset[str]
    source_folders: frozenset[str]
    top_folders: frozenset[str]
    member_like: frozenset[str]
    stand_ins: frozenset[str]
    statements: frozenset[str]
    header: dict[str, str]
    general: frozenset[str]
    functions: frozenset[str]
    keyword: dict[str, str]
    case: dict[str, Case]
    test_names: tuple[TestName, ...]
    area: dict[str, Area]
    folder_kinds: frozenset[str]
    placeholders: frozenset[str]
    part: dict[str, Part]
    family: dict[str, Family]
    home: dict[str, Family]
    files: dict[str, Files]
    construct: dict[str, Construct]


def word_set(listing: str) -> list[str]:
    return [word for word in listing.split() if word != ","]


def typed(name: str, tables: Any, shape: type[Table]) -> Table:
    try:
        return msgspec.convert(tables, shape)
    except msgspec.ValidationError as error:
        raise InputError(f"knowledge.{name}: {error}") from error


def _load_with_word_sets(name: str, shape: type[Table]) -> Table:
    """A top-level string is a set of words, which is easier to read and extend than an array."""
    tables = {key: word_set(v) if isinstance(v, str) else v for key, v in load(name).items()}
    return typed(name, tables, shape)


@derived
def tools() -> Tools:
    return _load_with_word_sets("tools", Tools)


@derived
def languages() -> Languages:
    return _load_with_word_sets("languages", Languages)


@derived
def check_regexes() -> None:
    """A rule that used a faulty one would only seem to have no check."""
    for file, tables in (("tools", tools()), ("languages", languages())):
        for table, entries in structs.asdict(tables).items():
            named = entries.items() if isinstance(entries, dict) else enumerate(entries)
            for name, entry in named:
                _check_entry(entry, f"knowledge.{file}.{table}.{name}")


def _check_entry(entry: object, where: str) -> None:
    for name in entry.regexes if isinstance(entry, _Entry) else ():
        try:
            re.compile(getattr(entry, name) or "")
        except (re.error, RecursionError, OverflowError) as error:
            raise InputError(f"{where}: `{name}` is no valid regex: {error}") from None


@derived
def identifiers() -> dict[str, str]:
    """Each well-known identifier, and its language."""
    files = languages().files
    return {word: name for name in files for word in word_set(files[name].identifiers)}


@derived
def libraries() -> dict[str, str]:
    """Each well-known library, and its language."""
    files = languages().files
    return {word: name for name in files for word in word_set(files[name].libraries)}


@derived
def constructs() -> dict[str, str]:
    """Each code span that names a construct, and that construct."""
    return {span: name for name, entry in languages().construct.items() for span in entry.spans}
