"""Templates for a name or a title, as regexes: `<type>/<ticket>-<slug>`, `[area] summary`."""

import re
from collections.abc import Sequence

from grudgelab.predicates.syntax import Name, Regex
from grudgelab.rules.compiler.knowledge import languages

# Git writes the subjects of merges, reverts and fixups itself.
_GIT_OWN_SUBJECTS = "Merge |Revert |fixup! |squash! "
_SLOT = r"<[\w |/-]+>|\{[\w |-]+\}"
_NUMBER = re.compile(
    r"(?i)\W?(?:ticket|issue|jira|pr|task)(?:[ _-]?(?:id|number|num|no|key))?\W?|\W?number\W?"
)
_TYPED = re.compile(
    r"[<{\[]?(type|kind|label|\w+(?:\|\w+)+)[>}\]]?\[?(?:optional scope|\(.{1,20}\))?\]?\??!?: \S.*"
)
_TICKET = re.compile(r"([A-Z][A-Z\d]+)-(?:\d+|X+|N+|#+|<\w+>|\{\w+\})")
_TYPE = re.compile(r"([a-z]+)(?:\([^)]*\))?!?(?::.*)?")


def commit_types(names: Sequence[str]) -> list[str]:
    """The types in a list such as `feat:`, `fix:`, `docs:`, if it is one."""
    names = [part.strip() for name in names for part in re.split(r"[,|](?![^(]*\))", name)]
    types = [match[1] for name in names if (match := _TYPE.fullmatch(name)) and match[1] != "type"]
    return list(dict.fromkeys(types)) if {"feat", "fix"} <= set(types) else []


def typed_start(types: Sequence[str]) -> Regex:
    return Regex(rf"^(?:(?:{'|'.join(types)})(?:\([^)]*\))?!?: |{_GIT_OWN_SUBJECTS})")


def title_start(templates: Sequence[str], *, prefixed: bool) -> Name | Regex | None:
    """What templates fix of a title: its start. With `prefixed`, `[core]` is meant as written."""
    if templates and (typed := _TYPED.fullmatch(templates[0])):
        return typed_start(typed[1].split("|")) if "|" in typed[1] else Name("conventional_prefix")
    starts = [_start(template, prefixed) for template in templates]
    if not starts or not starts[0]:
        return None
    if not all(starts) and not re.search(_SLOT, templates[0]):
        return None
    return Regex(rf"\A(?:{'|'.join(dict.fromkeys(filter(None, starts)))}|{_GIT_OWN_SUBJECTS})")


def _start(template: str, prefixed: bool) -> str | None:
    template = re.sub(
        r"(?<=\[)[\w -]+(?=\])|^[\w/-]+(?=[:(])|(?<=\()[\w-]+(?=\))", _as_slot, template
    )
    start = re.match(
        rf"(?:(?:{_SLOT}|[^\s<{{])+?[\]:])(?= |$)|(?:{_SLOT})(?= )|{_TICKET.pattern}", template
    )
    if start is None or "optional" in start[0]:
        return None
    has_slot = re.search(_SLOT, start[0]) or _TICKET.search(start[0])
    # "`net: close idle sockets`" is a whole example, of which the start is one case.
    prefixed &= not re.search(r": [a-z]+ [a-z]+ [a-z]", template)
    if re.fullmatch(_SLOT, start[0]) and not _NUMBER.fullmatch(start[0]):
        return r"(?:[^\x00-\x7f]|:\w+:)" if "moji" in start[0] else None
    # A scope in brackets is taken as optional, as it is in Conventional Commits.
    fixed = re.sub(rf"\((?:{_SLOT})\)", "\0", start[0])
    return (
        filled(fixed, ".{1,80}").replace("\0", r"(?:\([^)]*\))?") if has_slot or prefixed else None
    )


def _as_slot(name: re.Match[str]) -> str:
    words = re.split(r"[\W_]+", name[0].lower())
    is_ticket = _TICKET.fullmatch(name[0])
    return name[0] if is_ticket or languages().placeholders.isdisjoint(words) else f"<{name[0]}>"


def branch_pattern(template: str) -> str | None:
    """What `feature/*`, `fix/<issue>-<slug>` or `user/short-name` fixes of a branch's name."""
    template = re.sub(r"\[([\w -]+)\]", r"<\1>", template)
    if not re.fullmatch(rf"(?:{_SLOT}|[\w./*#…-])+", template) or template.startswith(
        ("origin/", "/", ".")
    ):
        return None
    head, slash, rest = re.sub(_SLOT, lambda slot: slot[0].replace("/", "|"), template).partition(
        "/"
    )
    if not slash:
        starts = _TICKET.match(template) or re.match(
            rf"(?:[\w-]+-(?=[<{{*]|$)|(?:{_SLOT})-(?=[<{{a-z]))", template
        )
        return filled(starts[0], r"[^/]+") if starts else None
    if not re.search(_SLOT, head):
        head = re.sub(r".+", _as_slot, head)
    numbered = re.match(rf"(?:[a-z]+-)?(?:{_SLOT}|{_TICKET.pattern})", rest)
    is_number = numbered and (
        _TICKET.search(numbered[0]) or _NUMBER.fullmatch(numbered[0].rpartition("<")[2].strip("{"))
    )
    return filled(
        f"{head}/{numbered[0] if numbered and is_number and re.search(_SLOT, rest) else ''}",
        r"[^/]+",
    )


def filled(template: str, anything: str) -> str:
    pieces = re.split(f"({_SLOT}|(?<=[A-Z]-)(?:\\d+|X+|N+|#+))", template)
    slots = [_slot_regex(slot, anything) for slot in pieces[1::2]]
    fixed = [_any_project_key(re.escape(piece)) for piece in pieces[::2]]
    return "".join(a + b for a, b in zip(fixed, [*slots, ""], strict=True))


def _any_project_key(escaped: str) -> str:
    return re.sub(
        r"\b(?:JIRA|TICKET|PROJ|PROJECT|ABC|ISSUE|XXX?)(?=\\-$)", "[A-Z][A-Z0-9]+", escaped
    )


def _slot_regex(slot: str, anything: str) -> str:
    if slot[0] not in "<{" or _NUMBER.fullmatch(slot):
        return r"[\w#-]*\d"
    return f"(?:{slot[1:-1].replace(' ', '')})" if "|" in slot else anything
