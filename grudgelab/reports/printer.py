"""What terminal reports are made of. Text from files is added as `Text`, never as markup."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from grudgelab.adherence.results import Receipt
from grudgelab.reports import phrases
from grudgelab.reports.phrases import one_line

_LONGEST_RULE = 300


class Printer:
    def __init__(self, *, color: bool = True) -> None:
        self._console = Console(highlight=False, color_system="auto" if color else None)

    def _indented(self, text: Text, depth: int) -> None:
        for line in text.wrap(self._console, max(self._console.width - depth, 20)):
            line.rstrip()
            self._console.print(Text(" " * depth) + line, soft_wrap=True)

    def _receipt(self, receipt: Receipt) -> None:
        before, offence, after = map(one_line, receipt.parts)
        self._indented(Text.assemble("> ", before, (offence, "bold red underline"), after), 4)
        facts = ", ".join(phrases.circumstances(receipt))
        self._indented(Text(one_line(f"{facts}. {receipt.why or ''}".strip(". ")), "dim"), 6)
        self._place("      ", receipt.file, receipt.line)

    def _place(self, lead: str, file: str, line: int) -> None:
        # Left for the terminal to wrap, so that the path can be copied and clicked.
        place = one_line(f"{lead}{phrases.short_path(file)}:{line}")
        self._console.print(Text(place, "dim"), soft_wrap=True)

    def _notes(self, notes: Iterable[str]) -> None:
        for note in notes:
            self._console.print(Text(one_line(phrases.short_path(note)), "yellow"), soft_wrap=True)


def shortened(text: str) -> str:
    return one_line(text if len(text) <= _LONGEST_RULE else f"{text[:_LONGEST_RULE]}…")
