"""A lint's findings for a terminal."""

from rich.text import Text

from grudgelab.reports.phrases import one_line, short_path
from grudgelab.reports.printer import Printer
from grudgelab.rules.linting.results import Finding, Lint, Severity


class LintReport(Printer):
    def lint(self, lint: Lint) -> None:
        for finding in lint.results:
            self._console.print(_line(finding), soft_wrap=True)
        if lint.results:
            self._console.print()
        self._notes(lint.notes)
        if rent := ", ".join(f"{agent} {tokens:,}" for agent, tokens in lint.rent.items()):
            self._console.print(f"Est. tokens loaded in every session: {rent}.", soft_wrap=True)
        if not lint.problem:
            self._console.print(Text(lint.headline, "bold"), soft_wrap=True)


def _line(finding: Finding) -> Text:
    """One line, which starts with the place, as editors and CI logs expect."""
    other = finding.other_file and f" See {short_path(finding.other_file)}:{finding.other_line}."
    style = "yellow" if finding.severity is Severity.WARNING else "dim"
    return Text.assemble(
        (one_line(f"{short_path(finding.file)}:{finding.line}: "), "bold"),
        (f"{finding.severity} {finding.check}: ", style),
        one_line(finding.message + (other or "")),
    )
