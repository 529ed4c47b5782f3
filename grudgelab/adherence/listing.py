"""Each rule with its predicate, or the reason why it has none. No transcript is read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from grudgelab.adherence.correctable import Correctable
from grudgelab.adherence.grading import correction_fields, distinct_ids
from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Stale, frame
from grudgelab.adherence.rulebooks import Library
from grudgelab.adherence.store import Store
from grudgelab.documents import json_document
from grudgelab.errors import InputError
from grudgelab.events.redaction import scrub
from grudgelab.rules.corrections.model import Correction
from grudgelab.rules.finding import RuleFinder, named_files
from grudgelab.rules.model import Kind, Rule, RuleFile
from grudgelab.transcripts.locating import PathLike, Paths, as_path, as_paths
from grudgelab.wording import counted

if TYPE_CHECKING:
    import pandas as pd


class ListedRule(Struct, frozen=True):
    """Its fields mean what they do in an audit's rules."""

    rule_id: str
    text: str
    predicate: str | None
    reason: str | None
    kind: str
    file: str
    line: int
    heading: str | None
    origin: str
    correction: str | None
    drafted_by: str | None
    left_out: str | None


@dataclass(frozen=True, repr=False)
class RuleList(Correctable):
    """How an audit would check each rule."""

    request: Request
    results: Sequence[ListedRule]
    """In the order in which they are written."""
    stale: Sequence[Stale]
    notes: Sequence[str]

    @cached_property
    def rules(self) -> "pd.DataFrame":
        return frame(self.results, ListedRule)

    @property
    def headline(self) -> str:
        rules = [rule for rule in self.results if rule.kind != Kind.DESCRIPTION]
        checked = sum(rule.predicate is not None for rule in rules)
        files = counted(len({rule.file for rule in self.results}), "file")
        return f"{counted(len(rules), 'rule')} in {files}, {checked:,} with a check."

    def to_json(self) -> str:
        return json_document("rules", stale=self.stale, notes=self.notes, rules=self.results)

    def _repr_html_(self) -> str:
        from grudgelab.tables import html_page

        shown = self.rules[["rule_id", "text", "predicate", "reason", "correction"]]
        return html_page(self.headline, [*self.remarks, *self.notes], shown.fillna(""))

    def __repr__(self) -> str:
        return "\n".join([self.headline, *self.remarks, *self.notes])


def read_rules(
    rules: Paths = None, *, claude_dir: PathLike | None = None, descriptions: bool = False
) -> RuleList:
    """List each rule with its predicate, or with the reason why it has none.

    rules: files or folders. By default, those that Claude Code loads in the working folder.
    claude_dir: Claude Code's folder, if not `$CLAUDE_CONFIG_DIR` or `~/.claude`.
    descriptions: also list what was taken for no instruction.
    """
    request = Request(rules=as_paths(rules), claude_dir=as_path(claude_dir), project=os.getcwd())
    with Store() as store:
        library = Library(store, request.claude_dir)
        files, folders, notes = _files(request, library)
        added = library.added_books(folders, rooted=False)
        books = [(file, *library.corrected(file)) for file in files]
        books += [(book.file, book.rules, book.corrections) for book in added]
    if not books:
        raise InputError(
            f"Found no rule files that Claude Code loads in {os.getcwd()}. "
            "Name a file, or a folder such as `.` to read another agent's."
        )
    found = [
        (file, rule, corrections.get(rule.id))
        for file, own, corrections in books
        for rule in own
        if descriptions or rule.kind is not Kind.DESCRIPTION
    ]
    ids = distinct_ids([(file.path, rule.id) for file, rule, _ in found])
    listed = [_listed(rule_id, *each) for rule_id, each in zip(ids, found, strict=True)]
    return RuleList(request, listed, library.stale(), [*notes, *library.notes(), *store.notes])


def _files(request: Request, library: Library) -> tuple[list[RuleFile], list[str], list[str]]:
    """The rule files, the folders whose added checks go with them, and what was skipped."""
    if request.rules is not None:
        files, notes = named_files(request.rules)
        return files, list(map(library.folder_of, files)), notes
    finder = RuleFinder(Path(library.claude_dir))
    files = finder.at_launch(os.getcwd())
    return files, library.folders_at_launch(files, os.getcwd()), finder.notes


def _listed(rule_id: str, file: RuleFile, rule: Rule, correction: Correction | None) -> ListedRule:
    state, drafted_by = correction_fields(correction)
    return ListedRule(
        rule_id=rule_id,
        text=rule.text,
        predicate=rule.predicate and scrub(rule.predicate),
        reason=rule.reason,
        kind=rule.kind.value,
        file=file.path,
        line=rule.line,
        heading=rule.heading,
        origin=file.origin.value,
        correction=state,
        drafted_by=drafted_by,
        left_out=rule.left_out,
    )
