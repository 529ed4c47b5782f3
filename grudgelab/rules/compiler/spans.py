"""Code spans that show how a name is used: `List[str]`, `to_atom/1`, `raise X(...) from None`."""

import re

from grudgelab.rules.compiler.knowledge import identifiers, languages

COMMENT_MARK = re.compile(r"^(?://|#(?!!?\[)|/\*)\s*")
_ARITY = re.compile(r"([A-Z]\w*(?:\.\w+)+[?!]?)/\d")
_QUALIFIED = re.compile(r"(?:typing\.|window\.)?([\w.]+)(?:\[(?:[A-Z]|\.\.\.|str|int|, ?)*\])?")


def code_name(text: str) -> str:
    bare = COMMENT_MARK.sub("", text).removesuffix("*/").strip()
    if arity := _ARITY.fullmatch(bare):
        return arity[1]
    found = _QUALIFIED.fullmatch(bare)
    return found[1] if found and found[1] in identifiers() else bare


_PIECE = re.compile(
    r"""(?P<gap>\.\.\.|…|(?<=[(\[])\.\.(?=[)\]]))|(?P<slot>(?<![\w>])<[a-z][\w-]*>(?!\s*$)|(?<=[\w.-])\*)
    |(?P<quote>["'])|(?P<name>\w+)|(?P<space>\s+)|(?P<mark>.)""",
    re.X,
)
_CALL = re.compile(r"(?P<callee>(?:new |await )?[\w.:$@#\[!]*[\w!])\((?P<arguments>.*)\)\]?;?")
_GAP = ".{0,200}"
_ANY_NAME = r"[\w.]+"


def is_stand_in(name: str) -> bool:
    """`x`, `T` and `Foo` stand for any name."""
    return (len(name) == 1 and name.isalpha()) or name.lower() in languages().stand_ins


def callee_of(text: str) -> str | None:
    """`sleep(5)` and `log.info(...)` show a call. `run(shell=True)` is about its argument."""
    call = _CALL.fullmatch(text)
    if call is None or any(map(is_stand_in, re.findall(r"\w+", call["callee"]))):
        return None
    shown = re.findall(r"\w+", call["arguments"])
    return call["callee"] if all(is_stand_in(each) or each == "ms" for each in shown) else None


def snippet_regex(text: str) -> str | None:
    """The code as anyone would space and quote it, with any name for a stand-in."""
    parts: list[str] = []
    telling = False
    for piece in _PIECE.finditer(re.sub(r";$|(?<=[:(])\)$", "", text)):
        kind, written = piece.lastgroup or "", piece[0]
        is_prefix = written in "fbr" and text[piece.end() : piece.end() + 1] in ("'", '"')
        if kind == "name" and is_stand_in(written) and not is_prefix:
            kind = "slot"
        telling |= kind == "name" and len(written) > 1
        if kind == "slot" and parts[-1:] == ["<"]:
            kind = "gap"  # A type argument may be any type.
        general = {"gap": _GAP, "slot": _ANY_NAME, "quote": "[\"']", "space": r"\s*"}
        parts.append(general.get(kind) or re.escape(written))
    if _GAP in parts:  # A call may go on over several lines, so what closes it is not looked for.
        last = len(parts) - 1 - parts[::-1].index(_GAP)
        if not re.search(r"\w\w", "".join(parts[last + 1 :])):
            parts = parts[:last] or parts
    if not telling:
        return None
    if parts[0] == _ANY_NAME:
        parts[0] = r"\w"
    opening = r"(?<![\w$])" if parts[0][0].isalnum() else ""
    closing = r"\b" if parts[-1].isalnum() else ""
    return opening + "".join(parts) + closing
