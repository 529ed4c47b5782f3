"""Scanning one word: quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod
from functools import cached_property

from grudgelab.events.shell.escapes import unescape
from grudgelab.events.shell.syntax import (
    Array,
    Block,
    Braces,
    LimitError,
    Nesting,
    Opaque,
    Part,
    Process,
    ShellSyntaxError,
    Substitution,
    Variable,
    Word,
)

_BARE = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""").match
_IN_QUOTES = re.compile(r"""[^"\\$`]+""").match
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*|[\d@*#?$!-])|\{(\w+(?:\[[@*]\])?|[@*])\})", re.A).match
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class WordScanner(Nesting, ABC):
    """A position in a text. Words can hold commands, which a subclass knows how to parse."""

    def __init__(self, text: str, offset: int = 0, depth: int = 0) -> None:
        self.text = text
        self.offset = offset
        self.depth = depth
        self.at = 0

    @abstractmethod
    def substitution(self) -> Block:
        """Parse commands up to and including the closing parenthesis."""

    @abstractmethod
    def script(self) -> tuple[Block, bool]:
        """Parse the whole text: the commands bash would get to, and whether that is all of it."""

    def take(self, pattern: str) -> re.Match[str] | None:
        """Step over a pattern if it comes next. Rare syntax is compiled only when it is met."""
        match = re.compile(pattern).match(self.text, self.at)
        if match:
            self.at = match.end()
        return match

    def word(self) -> Word:
        text, start = self.text, self.at
        parts: list[Part] = []
        while True:
            if bare := _BARE(text, self.at):
                run = bare[0]
                parts.append(Braces(run) if "{" in run and ("," in run or ".." in run) else run)
                self.at = bare.end()
            char = text[self.at : self.at + 1]
            if char in " \t\n;&|)":
                break
            if char not in "<>(":
                self._special(char, parts)
            elif part := self._parenthesised(start):
                parts.append(part)
            else:
                break
        if self.at == start:
            raise ShellSyntaxError
        return _simplest(parts)

    def heredoc_text(self) -> Word:
        """The whole text as the body of an unquoted heredoc."""
        parts: list[Part] = []
        self._quoted(parts, closer="")
        return _simplest(parts)

    def enclosed(self, opener: str) -> Opaque:
        """Scan past the bracket that closes `opener`, keeping only what could run."""
        self.descend()
        parts: list[Part] = []
        closer, level = _CLOSERS[opener], 1
        while level:
            self.take(r"""[^(){}\[\]'"\\$`]+""")
            char = self.text[self.at : self.at + 1]
            if not char:
                raise ShellSyntaxError
            if char in "(){}[]":
                # Bash counts parentheses and brackets, but ends `${` at the first brace.
                level += (char == opener != "{") - (char == closer)
                self.at += 1
            else:
                self._special(char, parts)
        self.depth -= 1
        return Opaque(parts)

    def arithmetic(self) -> Opaque | None:
        """Scan `((...))`; stay put if the parentheses turn out to open two subshells."""
        start = self.at
        self.at += 2
        inside = self.enclosed("(")
        if self.take(r"\)"):
            return inside
        # Each level of such subshells is scanned twice, so they count as far deeper than they are.
        if self.text.count("((", start, self.at) > 8:
            raise LimitError
        self.at = start
        return None

    def _special(self, char: str, parts: list[Part]) -> None:
        text, at = self.text, self.at
        if char == "'":
            end = text.find("'", at + 1)
            if end < 0:
                raise ShellSyntaxError
            parts.append(text[at + 1 : end])
            self.at = end + 1
        elif char == '"':
            self.at += 1
            self._quoted(parts, closer='"')
        elif char == "\\":
            escaped = text[at + 1 : at + 2]
            if escaped != "\n":
                parts.append(escaped or "\\")
            self.at += 1 + len(escaped)
        elif char == "`":
            parts.append(self._backticks(quoted=False))
        elif text.startswith("$'", at):
            if not (match := self.take(r"(?s)\$'((?:[^'\\]+|\\.)*+)'")):
                raise ShellSyntaxError
            parts.append(unescape(match[1]))
        elif text.startswith('$"', at):
            self.at += 1
        else:
            parts.append(self._dollar(quoted=False))

    def _quoted(self, parts: list[Part], closer: str) -> None:
        text, before = self.text, len(parts)
        while True:
            if run := _IN_QUOTES(text, self.at):
                parts.append(run[0])
                self.at = run.end()
            char = text[self.at : self.at + 1]
            if char == closer:
                break
            if char == "$":
                parts.append(self._dollar(quoted=True))
            elif char == "`":
                parts.append(self._backticks(quoted=True))
            elif not char:
                raise ShellSyntaxError
            elif char == "\\" and (escaped := text[self.at + 1 : self.at + 2]) in "\\$`\n" + closer:
                parts.append("" if escaped == "\n" else escaped)
                self.at += 1 + len(escaped)
            else:
                parts.append(char)
                self.at += 1
        self.at += 1
        if len(parts) == before:
            parts.append("")

    def _dollar(self, quoted: bool) -> Part:
        if variable := _VARIABLE(self.text, self.at):
            self.at = variable.end()
            return Variable(variable[1] or variable[2], quoted)
        self.at += 1
        if self.text.startswith("((", self.at) and (arithmetic := self.arithmetic()):
            return arithmetic
        opener = self.text[self.at : self.at + 1]
        if opener not in _CLOSERS:
            return "$"
        self.at += 1
        if opener == "(":
            return Substitution(self.substitution(), quoted)
        return self.enclosed(opener)

    def _backticks(self, quoted: bool) -> Part:
        if not (match := self.take(r"(?s)`((?:[^`\\]+|\\.)*+)`")):
            raise ShellSyntaxError
        code = re.sub(r'\\([\\$`"])' if quoted else r"\\([\\$`])", r"\1", match[1])
        # Bash parses backticks only when it runs them, so an error inside spoils nothing else.
        body, _ = type(self)(code, self.offset + match.start(1), self.depth + 1).script()
        return Substitution(body, quoted)

    def _parenthesised(self, word_start: int) -> Part | None:
        """A process substitution, an array or an extended glob, if one starts here."""
        text, at = self.text, self.at
        if text.startswith(("<(", ">("), at):
            self.at += 2
            return Process(self.substitution())
        if text[at] != "(" or at == word_start:
            return None
        if text[at - 1] == "=" and re.fullmatch(r"\w+\+?=", text[word_start:at]):
            return self._array()
        if text[at - 1] in "?*+@!" and self._has_extended_globs:
            self.at += 1
            return self.enclosed("(")
        return None

    @cached_property
    def _has_extended_globs(self) -> bool:
        return "extglob" in self.text

    def _array(self) -> Array:
        self.descend()
        items: list[Word] = []
        self.at += 1
        while self.take(r"(?:[ \t\n]+|\\\n|#[^\n]*)*+") and not self.take(r"\)"):
            items.append(self.word())
        self.depth -= 1
        return Array(items)


def _simplest(parts: list[Part]) -> Word:
    for part in parts:
        if not isinstance(part, str):
            return parts
    return "".join(parts)  # type: ignore[arg-type]  # They are all strings.
