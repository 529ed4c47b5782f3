"""What Markdown reports are made of."""

import re
from collections.abc import Sequence

from grudgelab.reports import phrases


def code_span(text: str) -> str:
    """A code span: the one place where links, images, mentions and HTML all stay text."""
    text = phrases.one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def as_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    return f'<div class="mathjax_ignore tex2jax_ignore">{body}</div>'
