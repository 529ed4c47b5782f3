"""What brackets and "such as" hold: a qualifier, names for the word before, or a remark."""

from itertools import groupby, takewhile

from msgspec import structs

from grudgelab.rules.compiler.roles import is_filler, meaningful
from grudgelab.rules.compiler.tokens import Token, Tokens, word


def lift_examples(tokens: Tokens) -> Tokens:
    """ "Commands such as `a` or `b`" reads as "commands (`a`, `b`)"."""
    start = next((i for i, token in enumerate(tokens) if token["aside"] == "example"), 0)
    head = list(tokens[: start - 1] if start and tokens[start - 1]["join"] else tokens[:start])
    examples = list(
        takewhile(lambda t: t["literal"] or t["join"] or is_filler(t), tokens[start + 1 :])
    )
    names = tuple(token for token in examples if token["literal"])
    if not head or not names:
        return tokens
    return [
        *head[:-1],
        structs.replace(head[-1], gloss=names),
        *tokens[start + 1 + len(examples) :],
    ]


def lift_brackets(sentence: Tokens) -> tuple[list[Token], list[Tokens]]:
    """Brackets hold a qualifier, which stays; names for the last word; or a remark, set aside."""
    outside: list[Token] = []
    remarks: list[Tokens] = []
    inside: list[Token] = []
    depth = 0
    closed = [*sentence, Token(")", 0, {"mark": "close"})]
    for token, following in zip(closed, [*closed[1:], closed[-1]], strict=True):
        if token["mark"] not in ("open", "close"):
            (inside if depth else outside).append(token)
            continue
        depth = max(0, depth + (1 if token["mark"] == "open" else -1))
        if depth or not inside:
            continue
        if outside and (names := _names_in(inside)) is not None:
            # In "the binaries directly (`tsc`)", the names are those of the binaries.
            at = -2 if outside[-1]["manner"] in ("direct", "unprompted") and outside[1:] else -1
            outside[at] = structs.replace(outside[at], gloss=names)
        elif all(
            each["area"] or each["files"] not in (None, "code", "tests")
            for each in meaningful(inside)
        ) and meaningful(inside):
            outside += [word("in"), *inside]
        elif (
            inside[0]["link"] in ("if", "after")
            and following["join"]
            and outside[1:]
            and outside[-1]["literal"]
        ):
            outside.pop()  # In "`a`, `b` (once it exists) and `c`", only `b` is in doubt.
        elif inside[0]["aside"] == "example" and _is_folder(example := meaningful(inside[1:])):
            outside += example  # "Generated files (e.g., in `gen/`)"
        elif qualifies(inside):
            outside += inside
        else:
            remarks.append(inside)
        inside = []
    return outside, remarks


def _names_in(inside: Tokens) -> tuple[Token, ...] | None:
    """The literals of a bracket that only gives names. Among examples, the rest is passed over."""
    if inside[0]["join"]:
        return None
    are_examples = inside[0]["aside"] == "example"
    if all(each["literal"] or each["aside"] or each.text == "." for each in meaningful(inside)):
        mark = {"example": "yes"} if are_examples else {}
        return tuple(structs.replace(t, roles={**t.roles, **mark}) for t in inside if t["literal"])
    listed, fewest = (inside[1:], 1) if are_examples else (inside, 2)
    items = [list(item) for is_join, item in groupby(listed, _is_join) if not is_join]
    names = tuple(item[0] for item in items if len(item) == 1 and item[0]["literal"] == "code")
    says_more = any(each.roles.keys() & {"link", "mood", "soft", "mark"} for each in inside)
    return names if len(names) >= fewest and not says_more else None


def _is_folder(words: Tokens) -> bool:
    return len(words) > 1 and words[0]["preposition"] == "in" and words[1].text.endswith("/")


def _is_join(token: Token) -> bool:
    return bool(token["join"])


def qualifies(tokens: Tokens) -> bool:
    first = tokens[0]
    return bool(
        first["link"]
        or first["preposition"]
        or first["join"] == "or"
        or "only" in (first["mood"], tokens[-1]["mood"])
    )
