"""Advice for a terminal."""

from itertools import groupby

from rich.text import Text

from grudgelab.adherence.advising import Action, Advice, NewFile, RuleAdvice
from grudgelab.reports.phrases import one_line, short_path
from grudgelab.reports.printer import Printer, shortened
from grudgelab.wording import counted


class AdviceReport(Printer):
    def advice(self, advice: Advice, *, everything: bool) -> None:
        for action, group in groupby(advice.results, key=lambda result: result.action):
            results = list(group)
            title = f"{(action or 'not a directive').capitalize()} ({len(results):,})"
            is_listed = everything or action not in (Action.KEEP, None)
            hint = "" if is_listed else ", which --all lists"
            self._console.print(Text.assemble((title, "bold"), (hint, "dim")), end="\n\n")
            for result in results if is_listed else ():
                self._advised(result)
        for file in advice.files_to_create:
            self._new_file(file)
        self._notes(advice.notes)
        if not advice.problem:
            self._console.print(Text(advice.headline, "bold"), soft_wrap=True)

    def _advised(self, result: RuleAdvice) -> None:
        self._indented(Text(shortened(result.text), "bold"), 2)
        move = f" Move it to {short_path(result.move_to)}." if result.move_to else ""
        self._indented(Text(one_line(result.reason + move)), 4)
        self._place(f"    {result.rule_id}, {result.category}, ", result.file, result.line)
        self._console.print()

    def _new_file(self, file: NewFile) -> None:
        saved = f"to save est. {counted(file.tokens_saved, 'token')} a session"
        title = one_line(f"Create {short_path(file.path)}, {saved}:")
        self._console.print(Text(title, "bold"), soft_wrap=True, end="\n\n")
        for line in file.content.split("\n"):
            self._console.print(Text(one_line(line), "cyan"), soft_wrap=True)
