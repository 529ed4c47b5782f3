"""The text that stands in for a secret."""

import re
from typing import Any

from grudgelab.scars.values import texts

# No placeholder begins another, and URL encoding, JSON and shells all leave one unchanged.
PLACEHOLDER = re.compile(r"redacted-(\d{1,9})-secret")


def placeholder(number: int) -> str:
    return f"redacted-{number}-secret"


def placeholders_in(value: Any) -> set[str]:
    return {found[0] for text in texts(value) for found in PLACEHOLDER.finditer(text)}
