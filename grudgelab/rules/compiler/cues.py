"""The words that an idiom's regex cannot match without, found far sooner than it compiles."""

import re

Choice = list[str]

_NO_WORD = re.compile(r"\\.|\[[^]]*\]")
_INNERMOST_GROUP = re.compile(r"\((?:\?<?([:=!]))?([^()]*)\)([?*]|\{0)?")
_NEEDED = re.compile(r"<([^<>]+)>|([a-z→❌]+)(?![?*{])")


def cues(regex: str) -> list[Choice]:
    """Any text that it matches holds a word from each of these. The likely rarest comes first."""
    flat, groups = _NO_WORD.sub("#", regex), 1
    while groups:
        flat, groups = _INNERMOST_GROUP.subn(_summary, flat)
    return _choices(flat) or [[""]]


def _summary(group: re.Match[str]) -> str:
    """A group as `<its/cues>`, or `#` if a match can do without them."""
    kind, body, optional = group.groups()
    choices = [] if optional or kind == "!" else _choices(body)
    return "".join(f"<{'/'.join(choice)}>" for choice in choices) or "#"


def _choices(flat: str) -> list[Choice]:
    if "|" in flat:
        branches = [_choices(branch) for branch in flat.split("|")]
        return [[word for each in branches for word in each[0]]] if all(branches) else []
    needed = [(choice or word).split("/") for choice, word in _NEEDED.findall(flat)]
    return sorted(needed, key=lambda choice: -min(map(len, choice)))
