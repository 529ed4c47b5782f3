"""A list of rules with a model's word on each, for a terminal, for Markdown and for a notebook."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from rich.text import Text

from grudgelab.adherence.results import Receipt
from grudgelab.reports import phrases
from grudgelab.reports.markdown_parts import as_html, code_span
from grudgelab.reports.phrases import one_line
from grudgelab.reports.terminal import TerminalReport


class Item(Struct, frozen=True):
    text: str
    file: str
    line: int
    status: str
    """Our own words. Everything else may come from a file or a model, and is kept as text."""
    predicate: str | None = None
    remarks: Sequence[str] = ()
    receipts: Sequence[Receipt] = ()
    pointers: Sequence[tuple[str, str, int]] = ()
    """Remarks that prove nothing, each with the file and line to look at."""


class Outline(Struct, frozen=True):
    title: str
    model: str
    items: Sequence[Item]
    notes: Sequence[str]
    headline: str

    def markdown(self) -> str:
        lines = [f"## {self.title} {code_span(self.model)}", "", self.headline, ""]
        lines += [line for item in self.items for line in _markdown_item(item)]
        return "\n".join([*lines, *(f"\n{code_span(note)}" for note in self.notes), ""])

    def html(self) -> str:
        return as_html(self.markdown())


def _markdown_item(item: Item) -> Iterator[str]:
    yield f"- {code_span(item.text)} at {_markdown_place(item.file, item.line)}  "
    yield f"  **{item.status}**"
    yield from (f"  - {code_span(text)}" for text in (item.predicate, *item.remarks) if text)
    for receipt in item.receipts:
        facts = [_markdown_place(receipt.file, receipt.line), *phrases.circumstances(receipt)]
        yield f"  - {code_span(receipt.excerpt)}  "
        yield f"    {', '.join(facts)}" + (f": {code_span(receipt.why)}" if receipt.why else "")
    for remark, file, line in item.pointers:
        yield f"  - {code_span(remark)} at {_markdown_place(file, line)}"


def _markdown_place(file: str, line: int) -> str:
    return code_span(f"{phrases.short_path(file)}:{line}")


class OutlineReport(TerminalReport):
    def outline(self, outline: Outline) -> None:
        self.heading(outline)
        for item in outline.items:
            self.item(item)
        self.ending(outline)

    def heading(self, outline: Outline) -> None:
        self._console.print(Text(one_line(f"{outline.title} {outline.model}"), "bold"), end="\n\n")

    def item(self, item: Item) -> None:
        self._indented(Text(one_line(item.text), "bold"), 2)
        self._indented(Text(item.status), 4)
        if item.predicate:
            self._indented(Text(one_line(item.predicate), "cyan"), 4)
        for remark in item.remarks:
            self._indented(Text(one_line(remark), "italic"), 4)
        self._place("    ", item.file, item.line)
        for receipt in item.receipts:
            self._receipt(receipt)
        for remark, file, line in item.pointers:
            self._indented(Text(one_line(f"? {remark}"), "italic"), 4)
            self._place("      ", file, line)
        self._console.print()

    def ending(self, outline: Outline) -> None:
        self._notes(outline.notes)
        self._console.print(Text(outline.headline, "bold"), soft_wrap=True)
