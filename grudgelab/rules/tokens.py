"""What text costs in an agent's context."""

from math import ceil

_CHARACTERS_PER_TOKEN = 4


def estimated_tokens(text: str) -> int:
    return ceil(len(text) / _CHARACTERS_PER_TOKEN)
