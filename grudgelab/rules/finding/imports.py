"""The `@path` imports in a markdown text."""

import re
from collections.abc import Iterator

_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+)")
# Emphasis and link marks may stand right before an import; a letter, as in an address, may not.
_POSSIBLE_IMPORT = re.compile(r"(?<![^\W_])@\S")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FILE_PATH = re.compile(r"^(?:~|\.\.?)/|\.(?:md[cx]?|markdown|txt|rst|json|ya?ml|toml)\W{0,3}$")


def imports_in(markdown: str) -> tuple[str, ...]:
    """Each target once, as written, without its `#fragment`."""
    if not _POSSIBLE_IMPORT.search(markdown):
        return ()
    targets = (
        target.partition("#")[0].replace("\\ ", " ")
        for text in _prose(markdown)
        for target in _IMPORT.findall(text)
    )
    return tuple(dict.fromkeys(filter(None, targets)))


def looks_like_a_file(target: str) -> bool:
    """False for `@types/node`, `@pytest.fixture` and `@someone`, which are no broken imports."""
    return _FILE_PATH.search(target) is not None


def _prose(markdown: str) -> Iterator[str]:
    """The text outside code and comments, where it could hold an import."""
    from markdown_it import MarkdownIt

    blocks, inlines = MarkdownIt().disable("inline"), MarkdownIt()
    for block in blocks.parse(markdown):
        if block.type == "html_block":
            text = _COMMENT.sub(" ", block.content)
        elif block.type == "inline":
            text = block.content
        else:
            continue
        if "@" in text:
            spans = inlines.parseInline(text)[0].children or ()
            yield from (span.content for span in spans if span.type == "text")
