"""Words, the smallest thing cut from text, and which of them stand out."""

import re
from collections import Counter
from collections.abc import Iterable

# Ids, paths and addresses stay whole, so what is left can still be recognised. The length is
# capped for text that has no spaces.
WORD = re.compile(r"(?P<word>\w(?:[-./:@]?\w){0,63})|[^\w\s]{1,64}")

RARE_COUNT, RARE_LENGTH = 3, 6
RARE_ODDS = 8.0


def rare_words(texts: Iterable[str]) -> frozenset[str]:
    """Long words that few places share. A failure turns on a name or an id more than on filler."""
    counts = Counter(word for text in texts for word in WORD.findall(text))
    return frozenset(
        word for word, count in counts.items() if count <= RARE_COUNT and len(word) >= RARE_LENGTH
    )
