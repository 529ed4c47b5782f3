"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import re
import sys

_ESCAPE = (
    r"""\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|[abeEfnrtv\\'"?])"""
)
_LETTERS = dict(zip("abeEfnrtv", "\a\b\x1b\x1b\f\n\r\t\v", strict=True))


def unescape(text: str) -> str:
    return re.sub(_ESCAPE, _character, text) if "\\" in text else text


def _character(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "xuU":
        number = min(int(code[1:], 16), sys.maxunicode)
        return "\ufffd" if 0xD800 <= number <= 0xDFFF else chr(number)  # UTF-8 has no surrogates.
    if code[0].isdigit():
        return chr(int(code, 8))
    return _LETTERS.get(code, code)
