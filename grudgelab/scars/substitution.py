"""Swapping known secrets for placeholders, however an agent has spelled them.

A recorded call must come out as the agent would make it from the redacted responses, or the
replay diverges. So an encoded secret becomes the same encoding of its placeholder.
"""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from grudgelab.scars.placeholders import PLACEHOLDER, placeholder

_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{8,}={0,2}")
_ESCAPE = re.compile(r'\\[nrt"]|%0[AD]|%2[02]')
_JSON_ESCAPE = re.compile(r'\\[nrt"\\/]')
_ESCAPE_BEFORE = re.compile(r"(?:\\[nrt]|%[0-9A-Fa-f]{2})$")
# A shorter secret may be part of an ordinary word, or the name of an argument.
_DISTINCTIVE = 8


class Substitution:
    def __init__(self, secrets: Iterable[str], first_number: int) -> None:
        self._placeholders: dict[str, str] = {}
        distinct = dict.fromkeys(secrets)
        spelled = {s: _spellings(s) for s in distinct}
        known = {spelling for spellings in spelled.values() for spelling in spellings}
        respelled = {spelling for s in distinct for spelling in spelled[s] - {s}}
        originals = [s for s in distinct if s not in respelled and not _overruns(s, known)]
        for number, secret in enumerate(originals, first_number):
            self._placeholders |= dict.fromkeys(spelled[secret], placeholder(number))
        # A regex of all the secrets would take time in proportion to their number.
        self._head = min([_DISTINCTIVE, *map(len, self._placeholders)])
        self._lengths: dict[str, set[int]] = {}
        for spelling in self._placeholders:
            self._lengths.setdefault(spelling[: self._head], set()).add(len(spelling))
        self._done: dict[str, str] = {}

    def applied(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {self._key(key): self.applied(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.applied(item) for item in value]
        return self._placeholders.get(str(value), value) if type(value) in (int, float) else value

    def _key(self, key: str) -> str:
        is_a_name = len(key) < _DISTINCTIVE or (key.isalpha() and key.islower())
        return key if is_a_name else self._text(key)

    def _text(self, text: str) -> str:
        if text not in self._done:
            self._done[text] = _BASE64.sub(self._encoded, self._plain(text))
        return self._done[text]

    def _plain(self, text: str) -> str:
        pieces: list[str] = []
        head, done = self._head, 0
        standing = {n for found in PLACEHOLDER.finditer(text) for n in range(*found.span())}
        for start in [n for n in range(len(text)) if text[n : n + head] in self._lengths]:
            if start >= done and start not in standing and (secret := self._at(text, start)):
                pieces += text[done:start], self._placeholders[secret]
                done = start + len(secret)
        return "".join(pieces) + text[done:]

    def _at(self, text: str, start: int) -> str | None:
        for length in sorted(self._lengths[text[start : start + self._head]], reverse=True):
            secret = text[start : start + length]
            if secret in self._placeholders and (
                len(secret) >= _DISTINCTIVE or _stands_alone(text, start, start + length)
            ):
                return secret
        return None

    def _encoded(self, found: re.Match[str]) -> str:
        run = found[0]
        for start in _starts(run):
            text = _from_base64(run[start:])
            if text and (redacted := self._text(text)) != text:
                encoded = _to_base64(redacted, like=run[start:])
                return run[:start] + encoded
        return run


def decodings(text: str) -> Iterator[str]:
    """What the text says once its JSON escapes, URL encoding or base64 are undone."""
    if "\\" in text:
        yield _JSON_ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)
    if "%" in text:
        yield unquote(text)
    yield from filter(None, map(_from_base64, _BASE64.findall(text)))


def _spellings(secret: str) -> set[str]:
    escaped = (json.dumps(secret, ensure_ascii=only)[1:-1] for only in (True, False))
    return {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), *escaped}


def _overruns(secret: str, known: set[str]) -> bool:
    """Whether it is a placeholder, or a known secret run on past an escaped space or line end."""
    starts = [secret[: escape.start()] for escape in islice(_ESCAPE.finditer(secret), 16)]
    return any(start in known for start in starts) or any(
        map(PLACEHOLDER.fullmatch, [secret, *starts])
    )


def _stands_alone(text: str, start: int, end: int) -> bool:
    before = text[max(start - 3, 0) : start]
    opens = not before[-1:].isalnum() or _ESCAPE_BEFORE.search(before)
    return bool(opens) and not text[end : end + 1].isalnum()


def _starts(run: str) -> list[int]:
    """Base64 in a URL follows the last part of the path, which is made of the same characters."""
    return [0, *(slash.end() for slash in re.finditer("/", run[:200]))]


def _from_base64(run: str) -> str | None:
    try:
        return base64.urlsafe_b64decode(run + "==").decode()
    except ValueError:
        return None


def _to_base64(text: str, like: str) -> str:
    encode = base64.urlsafe_b64encode if "-" in like or "_" in like else base64.b64encode
    encoded = encode(text.encode()).decode()
    return encoded.rstrip("=") if len(like) % 4 else encoded
