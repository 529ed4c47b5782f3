"""The name in a code span that also shows how it is used: `List[str]`, `to_atom/1`, `// nolint`."""

import re

from grudgelab.rules.compiler.knowledge import identifiers

COMMENT_MARK = re.compile(r"^(?://|#(?!\[)|/\*)\s*")
_ARITY = re.compile(r"([A-Z]\w*(?:\.\w+)+[?!]?)/\d")
_QUALIFIED = re.compile(r"(?:typing\.|window\.)?([\w.]+)(?:\[(?:[A-Z]|\.\.\.|str|int|, ?)*\])?")


def code_name(text: str) -> str:
    bare = COMMENT_MARK.sub("", text).removesuffix("*/").strip()
    if arity := _ARITY.fullmatch(bare):
        return arity[1]
    found = _QUALIFIED.fullmatch(bare)
    return found[1] if found and found[1] in identifiers() else bare
