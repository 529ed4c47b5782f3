"""Lists of words in a data file, as patterns."""

import re
import tomllib
from pathlib import Path


def word_patterns(path: Path) -> dict[str, re.Pattern[str]]:
    """Each list holds regular expressions, which match whole words in any letter case."""
    lists = tomllib.loads(path.read_text("utf-8"))
    return {
        name: re.compile(f"(?<![a-z])(?:{'|'.join(words)})(?![a-z])", re.IGNORECASE)
        for name, words in lists.items()
    }
