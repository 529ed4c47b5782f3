"""Turning words into arguments, as far as the line itself shows their values."""

import re
from abc import ABC, abstractmethod

from grudgelab.events.shell.model import UNKNOWN
from grudgelab.events.shell.scope import Scope
from grudgelab.events.shell.syntax import (
    Array,
    Block,
    Braces,
    LimitError,
    Opaque,
    Part,
    Process,
    Substitution,
    Variable,
    Word,
)

MAX_WORK = 8_000_000
"""Characters that one line may expand to. Loops and functions could otherwise grow it endlessly."""
MAX_CHOICES = 64
_SPLITTABLE = (Variable, Substitution)


class Expander(ABC):
    scope: Scope
    work: int

    @abstractmethod
    def capture(self, body: Block) -> str:
        """Run commands in a subshell and return what they print."""

    @abstractmethod
    def temporary_file(self, text: str) -> str:
        """The name of a file from which later commands can read this text."""

    def spend(self, characters: int) -> None:
        self.work += characters
        if self.work > MAX_WORK:
            raise LimitError

    def text(self, word: Word) -> str:
        """Expand a word where bash does not split: in an assignment or a redirection."""
        if isinstance(word, str):
            self.spend(len(word) // 16)
            return word
        return "".join([" ".join(self._values(part)) for part in word])

    def fields(self, words: list[Word]) -> list[str]:
        self.spend(len(words))
        fields: list[str] = []
        for word in words:
            if isinstance(word, str):
                fields.append(word)
            elif Braces in map(type, word):
                for choice in _choices(word):
                    self.spend(len(choice))
                    fields += self._split(choice)
            else:
                fields += self._split(word)
        return fields

    def _split(self, parts: list[Part]) -> list[str]:
        fields: list[list[str]] = []
        joins = False
        for part in parts:
            values = [part] if isinstance(part, str) else self._values(part)
            ends_field = False
            if isinstance(part, _SPLITTABLE) and not part.quoted:
                joined = " ".join(values)
                values = joined.split()
                joins = joins and not joined[:1].isspace()
                ends_field = joined[-1:].isspace()
            for value in values:
                if joins:
                    fields[-1].append(value)
                else:
                    fields.append([value])
                joins = False
            if values:
                joins = not ends_field
        return list(map("".join, fields))

    def _values(self, part: Part) -> list[str]:
        if isinstance(part, str):
            return [part]
        if isinstance(part, Variable):
            values = self.scope.lookup(part.name)
        elif isinstance(part, Substitution):
            values = [self.capture(part.body).rstrip("\n")]
        elif isinstance(part, Process):
            values = [self.temporary_file(self.capture(part.body))]
        elif isinstance(part, Braces):
            values = [part.text]
        else:
            self.fields([part.parts] if isinstance(part, Opaque) else part.items)
            values = [UNKNOWN]
        self.spend(len(values) + sum(map(len, values)))
        return values

    def assignment(self, word: Word) -> tuple[str, list[str]]:
        """The left side and the values of `name=value` or `name=(values)`."""
        if isinstance(word, list) and isinstance(array := word[-1], Array):
            return self.text(word[:-1]).removesuffix("="), self.fields(array.items)
        name, _, value = self.text(word).partition("=")
        return name, [value]


def _choices(parts: list[Part]) -> list[list[Part]]:
    words: list[list[Part]] = [[]]
    for part in parts:
        if not isinstance(part, Braces):
            for word in words:
                word.append(part)
            continue
        texts = _expand_braces(part.text)
        if len(words) * len(texts) > MAX_CHOICES or len(parts) > MAX_CHOICES:
            return [[Opaque([part for part in parts if not isinstance(part, Braces)])]]
        words = [[*word, text] if text else [*word] for word in words for text in texts]
    return words


def _expand_braces(text: str) -> list[str]:
    """Expand innermost groups first. Ranges are left unknown: no rule turns on their values."""
    texts = [re.sub(r"\{\w+\.\.\w+(?:\.\.\d+)?\}", UNKNOWN, text)]
    index = 0
    while index < len(texts):
        current = texts[index]
        group = re.search(r"\{([^{},]*+,[^{}]*+)\}", current)
        if group is None:
            index += 1
            continue
        before, after = current[: group.start()], current[group.end() :]
        choices = group[1].split(",", MAX_CHOICES)
        texts[index : index + 1] = [before + choice + after for choice in choices]
        if len(texts) > MAX_CHOICES:
            return [UNKNOWN]
    return list(dict.fromkeys(texts))
