"""From the text of a corrections file to its entries. Every error names its line."""

import os
import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any, NoReturn

from grudgelab.errors import InputError, PredicateError
from grudgelab.predicates.parser import parse
from grudgelab.rules.corrections.matching import words_of
from grudgelab.rules.corrections.model import VERSION, Corrections, Entry

MAX_BYTES = 1024 * 1024

_TOP = {"version": int, "rule": list, "check": list, "knowledge": dict}
_SHARED = {"predicate": str, "disabled": bool, "drafted_by": str, "note": str, "wrong": list}
_KEYS = {
    "rule": {"file": str, "text": str, "heading": str, **_SHARED},
    "check": {"name": str, **_SHARED},
}
_REQUIRED = {"rule": ("file", "text"), "check": ("predicate",)}
_SHAPES = {
    int: "a whole number",
    str: "a string that is not empty",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


def read_text(path: str) -> str:
    """With its own line ends."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
            raise InputError(f"{path}: this has to be a file of at most {MAX_BYTES:,} bytes.")
        with open(path, encoding="utf-8-sig", newline="") as file:
            return file.read()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8. Save the file as UTF-8.") from error


def read_corrections(path: str, text: str) -> Corrections:
    return _Reader(path, text).corrections()


def header_lines(lines: list[str], table: str) -> list[int]:
    """The number of each line that opens a `[[table]]`."""
    header = re.compile(rf"\s*\[\[\s*{table}\s*\]\]")
    return [number for number, line in enumerate(lines, 1) if header.match(line)]


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._path, self._text, self._lines = path, text, text.split("\n")

    def corrections(self) -> Corrections:
        document = self._decoded()
        version = document.get("version")
        # Before the keys, since a newer version may have others.
        if type(version) is int and version > VERSION:
            newer = f"version {version} is newer than this grudgelab reads ({VERSION}). Upgrade it"
            self._fail(self._line_of("version"), newer)
        self._check_keys(document, _TOP, 1)
        if document and version != VERSION:
            self._fail(self._line_of("version"), f"the file has to open with `version = {VERSION}`")
        rules, checks = (self._entries(table, document.get(table, [])) for table in _KEYS)
        knowledge = document.get("knowledge", {})
        return Corrections(self._path, rules, checks, knowledge, self._line_of("knowledge"))

    def _decoded(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except RecursionError:
            self._fail(1, "values are nested too deeply")
        except ValueError as error:
            position = _POSITION.search(str(error))
            line = int(position[1]) if position and position[1] else len(self._lines)
            self._fail(line, f"not valid TOML: {_POSITION.sub('', str(error))}")

    def _entries(self, table: str, items: list[Any]) -> list[Entry]:
        starts = header_lines(self._lines, table)
        if len(starts) != len(items) or not all(type(item) is dict for item in items):
            self._fail(self._line_of(table), f"open each {table} with a line `[[{table}]]`")
        entries: dict[object, Entry] = {}
        for start, item in zip(starts, items, strict=True):
            entry = self._entry(table, item, start)
            key = entry.rule_file, words_of(entry.text), words_of(entry.heading or "")
            if (first := entries.setdefault(key, entry)) is not entry:
                self._fail(start, f"this {table} is already at line {first.line}. Keep one")
        return list(entries.values())

    def _entry(self, table: str, item: dict[str, Any], start: int) -> Entry:
        self._check_keys(item, _KEYS[table], start)
        for key in _REQUIRED[table]:
            if key not in item:
                self._fail(start, f"this {table} has no `{key}`")
        if not all(type(event) is str for event in item.get("wrong", ())):
            self._fail(self._line_of("wrong", start), "`wrong` has to list event ids as strings")
        if "predicate" in item:
            try:
                item["predicate"] = str(parse(item["predicate"]))
            except PredicateError as error:
                self._fail(self._line_of("predicate", start), f"in the predicate, {error}")
        rule_file = item.pop("file", None)
        if rule_file and "\0" in rule_file:
            self._fail(self._line_of("file", start), "`file` is no path")
        if rule_file:
            folder = os.path.dirname(self._path)
            rule_file = os.path.realpath(os.path.join(folder, os.path.expanduser(rule_file)))
        if table == "check":
            item["text"] = item.pop("name", item["predicate"])
        return Entry(
            file=self._path,
            line=start,
            rule_file=rule_file,
            wrong=tuple(item.pop("wrong", ())),
            **item,
        )

    def _check_keys(self, item: dict[str, Any], shapes: dict[str, type], start: int) -> None:
        for key, value in item.items():
            if key not in shapes:
                self._fail(self._line_of(key, start), _unknown(key, shapes))
            if type(value) is not shapes[key] or (type(value) is str and not value.strip()):
                shape = f"written as `[[{key}]]`" if key in _KEYS else _SHAPES[shapes[key]]
                self._fail(self._line_of(key, start), f"`{key}` has to be {shape}")

    def _line_of(self, key: str, start: int = 1) -> int:
        """tomllib keeps no positions."""
        opens = re.compile(rf"""[\s\["']*{re.escape(key)}["']?\s*[=.\]]""").match
        numbers = range(start, len(self._lines) + 1)
        return next((number for number in numbers if opens(self._lines[number - 1])), start)

    def _fail(self, line: int, cause: str) -> NoReturn:
        message = f"{self._path}:{line}: {cause}"
        raise InputError(message if message.endswith((".", "?")) else f"{message}.") from None


def _unknown(key: str, known: Collection[str]) -> str:
    if close := get_close_matches(key.lower(), known, 1):
        return f"unknown key {key!r}. Did you mean `{close[0]}`?"
    return f"unknown key {key!r}. Expected one of {', '.join(f'`{name}`' for name in known)}"
