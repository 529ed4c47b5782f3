"""The list items that each line of a file is nested in."""

from markdown_it import MarkdownIt


def outer_items(text: str) -> dict[int, tuple[str, ...]]:
    """By the line on which an item opens: the first line of each item around it."""
    lines, found = text.split("\n"), {}
    around: list[str] = []
    for token in MarkdownIt().disable("inline").parse(text):
        if token.type == "list_item_open" and token.map:
            found[token.map[0] + 1] = tuple(around)
            around.append(lines[token.map[0]].strip().partition(" ")[2].strip())
        elif token.type == "list_item_close":
            around.pop()
    return found
