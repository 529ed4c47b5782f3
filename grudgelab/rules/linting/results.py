"""The result of a lint. All its text is scrubbed."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from grudgelab.documents import json_document
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd


class Check(StrEnum):
    NEVER_LOADS = "never_loads"
    CONFLICT = "conflict"
    STALE_PATH = "stale_path"
    DUPLICATE = "duplicate"
    TOKEN_RENT = "token_rent"


class Severity(StrEnum):
    WARNING = "warning"
    INFO = "info"
    """Worth knowing, and may well be meant. It fails no gate."""


class Finding(Struct, frozen=True):
    check: Check
    severity: Severity
    file: str
    line: int
    message: str
    subject: str | None = None
    """The path, import, glob or command at fault."""
    other_file: str | None = None
    other_line: int | None = None
    """The rule that this one repeats or contradicts."""


class FileCost(Struct, frozen=True):
    file: str
    agents: tuple[str, ...]
    loads: str
    """"always", "by path" or "on request"."""
    lines: int
    tokens: int
    """Estimated: a quarter of the characters that the model sees."""


@dataclass(frozen=True, repr=False)
class Lint:
    """What is wrong with the instruction files themselves."""

    results: Sequence[Finding]
    """Warnings first, and then by file and line."""
    costs: Sequence[FileCost]
    notes: Sequence[str]
    """Whatever was skipped."""
    problem: str | None
    """Why the lint cannot vouch for the files, if so."""

    @cached_property
    def findings(self) -> "pd.DataFrame":
        from grudgelab.tables import struct_table

        return struct_table(self.results, Finding).astype({"other_line": "Int64"})

    @cached_property
    def files(self) -> "pd.DataFrame":
        """Each file that was read, with its cost."""
        from grudgelab.tables import struct_table

        return struct_table(self.costs, FileCost)

    @property
    def warnings(self) -> int:
        return sum(finding.severity is Severity.WARNING for finding in self.results)

    @property
    def rent(self) -> dict[str, int]:
        """By agent: the estimated tokens of the files that load in every session."""
        always = [cost for cost in self.costs if cost.loads == "always"]
        agents = sorted({agent for cost in always for agent in cost.agents})
        return {a: sum(cost.tokens for cost in always if a in cost.agents) for a in agents}

    @property
    def headline(self) -> str:
        found = counted(self.warnings, "warning")
        if others := len(self.results) - self.warnings:
            found += f" and {counted(others, 'remark')}"
        return self.problem or f"{found} in {counted(len(self.costs), 'rule file')}."

    def passes(self, max_warnings: int = 0) -> bool:
        """Never true if there was no file to lint."""
        return not self.problem and self.warnings <= max_warnings

    def to_json(self, max_warnings: int | None = None) -> str:
        """The same input always gives the same bytes."""
        passed = None if max_warnings is None else self.passes(max_warnings)
        totals = {"warnings": self.warnings, "passed": passed, "rent": self.rent}
        body = {"notes": self.notes, "findings": self.results, "files": self.costs}
        return json_document("lint", problem=self.problem, **totals, **body)

    def _repr_html_(self) -> str:
        from grudgelab.tables import html_page

        findings = self.findings[["severity", "check", "file", "line", "message"]]
        return html_page(self.headline, self.notes, findings, self.files)

    def __repr__(self) -> str:
        found = [f"{f.file}:{f.line}: {f.severity} {f.check}: {f.message}" for f in self.results]
        return "\n".join([self.headline, *found, *self.notes])
