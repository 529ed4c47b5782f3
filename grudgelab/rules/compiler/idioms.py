"""Turns of phrase, put into the plain wording that the later stages read. See data/idioms.toml."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import accumulate

import msgspec
from msgspec import Struct, structs

from grudgelab.rules.compiler.cues import Choice, cues
from grudgelab.rules.compiler.knowledge import tools
from grudgelab.rules.compiler.lexicon import normalise
from grudgelab.rules.compiler.library import load
from grudgelab.rules.compiler.literals import is_command, is_known_code, is_path
from grudgelab.rules.compiler.tokens import Token, Tokens, split_pieces, tag

_MARKS = {"!": ".", "?": "?", ".": ".", "->": "→", "=>": "→", "→": "→", "✅": "✅"}
_SHORTHAND = re.compile(r"START|END|[A-Z]{4,}?(?=END|[^A-Z]|$)")


class Idiom(Struct, frozen=True):
    says: str
    means: str
    rivals: bool = False


class _Data(Struct, frozen=True):
    shorthand: dict[str, str]
    idioms: tuple[Idiom, ...]


@cache
def _data() -> _Data:
    return msgspec.convert(load("idioms"), _Data)


@cache
def _pattern(says: str) -> re.Pattern[str]:
    pattern = _SHORTHAND.sub(lambda name: f"(?:{_data().shorthand[name[0]]})", says)
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


@cache
def _cues() -> list[list[Choice]]:
    return [cues(idiom.says) for idiom in _data().idioms]


@cache
def _first_cues() -> list[tuple[str, int]]:
    return [(cue, number) for number, choices in enumerate(_cues()) for cue in choices[0]]


@lru_cache(maxsize=8192)
def _cued_by(word: str) -> frozenset[int]:
    return frozenset([number for cue, number in _first_cues() if cue in word])


def _candidates(outline: str) -> set[int]:
    """Most idioms are absent from a text, and their cues show that without compiling them."""
    return {
        number
        for number in frozenset[int]().union(*map(_cued_by, set(outline.split())))
        if all(any(map(outline.__contains__, choice)) for choice in _cues()[number][1:])
    }


def plainly(tokens: Tokens) -> Tokens:
    pieces = original = [piece for token in tokens for piece in _untagged(token)]
    outline = " ".join(map(_outline, pieces))
    candidates = _candidates(outline)
    for number, idiom in enumerate(_data().idioms):
        if number in candidates and (matches := list(_pattern(idiom.says).finditer(outline))):
            pieces = _rewrite(pieces, matches, idiom)
            outline = " ".join(map(_outline, pieces))
            candidates = _candidates(outline)
    return tokens if pieces is original else tag(pieces)


def _untagged(token: Token) -> list[Token]:
    if token["literal"] or token["mark"] or token["join"] == "comma":
        return [token]
    return [Token(text, token.start, {}) for text in token.text.split()]


def _outline(piece: Token) -> str:
    """What an idiom sees of a piece: a word in lower case, a mark, or a literal's sort."""
    if piece["literal"] and piece.text != "git":
        if is_known_code(piece.text):
            return "§i"
        return "§c" if is_command(piece.text) else "§p" if is_path(piece.text) else "§n"
    if piece["mark"]:
        return _MARKS.get(piece.text, ";" if piece["mark"] == "break" else piece.text)
    return normalise(piece.text).replace(" ", "-")


def _are_rivals(programs: set[str]) -> bool:
    return any(programs <= set(group) for group in (*tools().rivals, *tools().substitutes))


def _rewrite(pieces: list[Token], matches: list[re.Match[str]], idiom: Idiom) -> list[Token]:
    offsets = [0, *accumulate(len(_outline(piece)) + 1 for piece in pieces)]
    result: list[Token] = []
    done = 0
    for match in matches:
        (start, end), *spans = (
            [bisect_left(offsets, offset) for offset in match.span(group)]
            for group in range(match.re.groups + 1)
        )
        groups = [pieces[first:last] for first, last in spans]
        if idiom.rivals and not _are_rivals({piece.text for group in groups for piece in group}):
            continue
        plain = [
            structs.replace(piece, start=pieces[start].start)
            for part in split_pieces(idiom.means)
            for piece in (groups[int(part.text[1:]) - 1] if part.text[0] == "$" else [part])
        ]
        result += [*pieces[done:start], *plain]
        done = end
    return result + pieces[done:]
