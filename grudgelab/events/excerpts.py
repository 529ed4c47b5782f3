"""A short, scrubbed quotation with the offending part marked."""

from grudgelab.events.basics import Struct
from grudgelab.events.redaction import scrub_marked

_LONGEST_SECRET = 4000


class Excerpt(Struct, frozen=True, gc=False, array_like=True):
    text: str
    start: int = 0
    end: int = 0

    @property
    def parts(self) -> tuple[str, str, str]:
        """The text before the mark, under it and after it."""
        return self.text[: self.start], self.text[self.start : self.end], self.text[self.end :]


def excerpt(text: str, start: int = 0, end: int = 0, margin: int = 80) -> Excerpt:
    """Quote text[start:end], or its beginning if it is long, with a margin on each side."""
    end = min(end, start + 3 * margin)
    # Scrub whole lines before cutting: half a secret would no longer be recognised.
    first, last = 0, len(text)
    if "PRIVATE KEY" not in text:
        left, right = max(start - margin, 0), end + margin
        first = max(text.rfind("\n", 0, left) + 1, left - _LONGEST_SECRET)
        line_end = text.find("\n", right, right + _LONGEST_SECRET)
        last = right + _LONGEST_SECRET if line_end < 0 else line_end
    clean, start, end = scrub_marked(text[first:last], start - first, end - first)
    left, right = max(start - margin, 0), end + margin
    head = "…" if left or first else ""
    tail = "…" if right < len(clean) or last < len(text) else ""
    shift = len(head) - left
    quoted = clean[left:right].encode(errors="replace").decode()  # No store takes a lone surrogate.
    return Excerpt(head + quoted + tail, start + shift, end + shift)
