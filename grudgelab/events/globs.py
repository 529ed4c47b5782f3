"""Path patterns in the manner of .gitignore, plus braces and paths from `/` or `~/`."""

import re
from collections.abc import Callable
from functools import cache, cached_property

from grudgelab.events.paths import is_absolute, relative
from grudgelab.events.precomputed import precomputed

_HOME = re.compile(r"^(?:[A-Z]:)?/(?:(?:home|Users)/[^/]+|root)(?=/)")
_BY_SUFFIX = re.compile(r"(?:\*\*/)?\*(\.[\w.]+)")
_WILDCARDS = re.compile(r"\[[^]]*\]|[*?/~\\]")
_MOST_EXPANSIONS = 1000


class Globs:
    def __init__(self, patterns: tuple[str, ...]) -> None:
        self.expanded = [form for pattern in patterns for form in _without_braces(pattern)]
        # String tests settle nearly every path; the regular expressions are ten times slower.
        suffixes = {form: _BY_SUFFIX.fullmatch(form) for form in self.expanded}
        self.suffixes = tuple(found[1] for found in suffixes.values() if found)
        self.suffixes += ("",) * ("**" in suffixes)
        self._others = [form for form, found in suffixes.items() if not found and form != "**"]
        self.literals = {max(_WILDCARDS.split(form), key=len) for form in self._others}
        """A path that matches has one of these in it, or ends in one of the suffixes."""

    def compile(self) -> None:
        """Do now what the first match would."""
        _ = self._others and self._matchers

    def match(self, path: str, root: str, names_anywhere: bool = False) -> bool:
        """Outside the root only absolute patterns match, and bare names if `names_anywhere`."""
        if path.endswith(self.suffixes) and (names_anywhere or relative(path, root) is not None):
            return True
        for literal in self.literals:
            if literal in path:
                return self._match_others(path, root, names_anywhere)
        return False

    def _match_others(self, path: str, root: str, names_anywhere: bool) -> bool:
        from_root, absolute, name = self._matchers
        inside = relative(path, root)
        return bool(
            (inside is not None and from_root(inside))
            or absolute(path)
            or absolute(_HOME.sub("~", path))
            or (names_anywhere and name(path.rpartition("/")[2]))
        )

    @cached_property
    def _matchers(self) -> list[Callable[[str], object]]:
        bare = [form.removeprefix("**/") for form in self._others]
        return [
            _compiled([_from_root(form) for form in self._others]),
            _compiled([form for form in self._others if is_absolute(form)]),
            _compiled([name for name in bare if "/" not in name]),
        ]


class _Excluding(Globs):
    """A pattern that starts with `!` takes paths out, wherever it stands among the others."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        super().__init__(tuple(each for each in patterns if each[:1] != "!"))
        self._excluded = Globs(tuple(each[1:] for each in patterns if each[:1] == "!" and each[1:]))

    def compile(self) -> None:
        super().compile()
        self._excluded.compile()

    def match(self, path: str, root: str, names_anywhere: bool = False) -> bool:
        is_included = super().match(path, root, names_anywhere)
        return is_included and not self._excluded.match(path, root, names_anywhere)


@cache
def globs(patterns: tuple[str, ...]) -> Globs:
    return (_Excluding if any(each[:1] == "!" for each in patterns) else Globs)(patterns)


@precomputed
def _without_braces(pattern: str) -> list[str]:
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=_MOST_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        return []  # As in Claude Code, an invalid glob matches nothing.


def _from_root(pattern: str) -> str:
    anchored = "/" in pattern.rstrip("/")
    return pattern.removeprefix("./").lstrip("/") if anchored else f"**/{pattern}"


def _compiled(patterns: list[str]) -> Callable[[str], object]:
    return re.compile(_as_regex(*patterns)).match


@precomputed
def _as_regex(*patterns: str) -> str:
    from wcmatch import glob

    widened = [form for pattern in patterns for form in _with_contents(pattern)]
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    return "|".join(glob.translate(widened, flags=flags, limit=0)[0]) or "(?!)"


def _with_contents(pattern: str) -> tuple[str, ...]:
    if pattern.endswith("/"):
        return (f"{pattern}**",)
    if pattern.rpartition("/")[2].startswith("*."):
        return (pattern,)
    return pattern, f"{pattern}/**"
