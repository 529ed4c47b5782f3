"""A shrink for a terminal."""

from rich.text import Text

from grudgelab.events.redaction import scrub
from grudgelab.minimising import Shrink
from grudgelab.reports.phrases import one_line
from grudgelab.reports.printer import Printer, shortened
from grudgelab.scars.values import canonical

_MOST_SHOWN = 20


class ShrinkReport(Printer):
    def shrink(self, result: Shrink) -> None:
        self._indented(Text(result.headline, "bold"), 2)
        entries = result.cassette.entries
        for index, entry in zip(result.indexes, entries[:_MOST_SHOWN], strict=False):
            answer = canonical(entry.response).decode() if entry.error is None else entry.error
            call = f"{index + 1}. {entry.tool} {canonical(entry.args).decode()} -> {answer}"
            self._indented(Text(shortened(scrub(call))), 4)
        if hidden := len(entries[_MOST_SHOWN:]):
            self._indented(Text(f"and {hidden:,} more", "dim"), 4)
        self._notes(result.notes)

    def chain(self, result: Shrink) -> None:
        self._indented(Text(one_line(result.predicate), "cyan"), 2)
        for link in result.evidence[:_MOST_SHOWN]:
            number = "a new call " if link.entry is None else f"entry {link.entry + 1} "
            place = f"{number}({link.tool})" if link.tool else "the end"
            self._indented(Text(one_line(f"> {link.role} at {place}: {link.text}")), 2)
        if hidden := len(result.evidence[_MOST_SHOWN:]):
            self._indented(Text(f"and {hidden:,} more, which --json lists", "dim"), 2)
