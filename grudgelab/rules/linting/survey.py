"""Which instruction files there are, who reads each, and when."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from grudgelab.rules.corrections.finding import CorrectionsFinder
from grudgelab.rules.corrections.matching import corrected, match
from grudgelab.rules.corrections.model import Corrections
from grudgelab.rules.corrections.teaching import compile_taught, teacher_among
from grudgelab.rules.finding import RuleFinder
from grudgelab.rules.finding.activation import Activation
from grudgelab.rules.finding.conventions import Agent, convention_of
from grudgelab.rules.finding.disk import Disk, is_inside
from grudgelab.rules.finding.launch import EVERYTHING
from grudgelab.rules.finding.loading import Loading
from grudgelab.rules.finding.named import files_named_by, other_agents_files
from grudgelab.rules.finding.worktrees import repository_around
from grudgelab.rules.linting.nesting import outer_items
from grudgelab.rules.linting.tree import Tree
from grudgelab.rules.model import Kind, Origin, Rule, RuleFile


@dataclass(eq=False)
class Surveyed:
    path: str
    real_path: str
    text: str
    activation: Activation
    """What the file itself says about when it loads."""
    root: str | None
    """The folder that it speaks for. None for a file that goes with any project."""
    project: str | None
    tree: Tree | None
    """Where its relative paths and globs can be looked up, if anywhere."""
    personal: bool
    corrections: tuple[Corrections, ...]
    routes: dict[Agent, RuleFile] = field(default_factory=dict)
    """How each of its readers comes to load it."""

    @cached_property
    def nesting(self) -> dict[int, tuple[str, ...]]:
        return outer_items(self.text)

    @cached_property
    def rules(self) -> list[Rule]:
        """As the user has corrected them, and without descriptions."""
        compiled = compile_taught(self.text, teacher_among(self.corrections))
        entries = [e for c in self.corrections for e in c.rules if e.rule_file == self.real_path]
        found = match(compiled, self.real_path, entries, ())
        rules = [corrected(rule, found.get(rule.id)) for rule in compiled]
        return [rule for rule in rules if rule.kind is not Kind.DESCRIPTION]

    @property
    def scope(self) -> tuple[str, ...]:
        return min((route.scope for route in self.routes.values()), key=len)

    @property
    def loads(self) -> str:
        if self.activation.on_request:
            return "on request"
        return "by path" if self.scope else "always"

    def line_of(self, words: str) -> int:
        return self.text.count("\n", 0, max(self.text.find(words), 0)) + 1


class Survey:
    def __init__(self, base_dir: Path | None) -> None:
        self.disk = Disk()
        self.files: dict[str, Surveyed] = {}
        """By real path, so that a link and its target are one file."""
        self.project: str | None = None
        self._base_dir = str(base_dir) if base_dir else None
        self._corrections = CorrectionsFinder()
        self._trees: dict[str, Tree] = {}

    def add_user(self, claude_dir: Path) -> None:
        self._add(Agent.CLAUDE, RuleFinder(claude_dir, self.disk).user_files(), self._base_dir)

    def add_project(self, project: str, claude_dir: Path) -> None:
        """What Claude Code loads there, and every other agent's files at any depth."""
        self.project, tree = project, self.tree(project)
        found = [
            (path, *known)
            for path in self._paths_under(project, tree)
            if (known := convention_of(path))
        ]
        finder = RuleFinder(claude_dir, self.disk)
        nested = finder.nested(project, {root for _, _, root in found})
        self._add(Agent.CLAUDE, finder.at_launch(project) + nested, project)
        others = [path for path, convention, _ in found if convention.agent is not Agent.CLAUDE]
        for path in others:
            self._add_file(path, project)

    def add_named(self, place: str) -> None:
        for path in files_named_by(place, self.disk):
            self.disk.required_source(path)
            _, root = convention_of(path) or (None, None)
            repository = repository_around(Path(path).parent)
            self._add_file(
                path, self._base_dir or root or (str(repository) if repository else None)
            )

    def _paths_under(self, project: str, tree: Tree) -> list[str]:
        paths = [path for path in map(tree.absolute, tree.files) if is_inside(path, project)]
        return sorted({*paths, *other_agents_files(project, self.disk)}, key=_outermost_first)

    def _add_file(self, path: str, project: str | None) -> None:
        if not (source := self.disk.source(path)):
            return
        convention, root = convention_of(path) or (None, None)
        is_nested = bool(root and project and root != project and is_inside(root, project))
        scope = source.scope or (EVERYTHING if is_nested else ())
        if convention and not convention.hops:
            source = replace(source, imports=())
        loading = Loading(self.disk, may_import=lambda path, importer: True)
        loading.add(source, Origin.NESTED if is_nested else Origin.NAMED, root, scope)
        self._add(convention.agent if convention else Agent.CLAUDE, loading.files, project)

    def _add(self, agent: Agent, routes: Iterable[RuleFile], project: str | None) -> None:
        for route in routes:
            real_path = os.path.realpath(route.path)
            if real_path not in self.files:
                self.files[real_path] = self._surveyed(route, real_path, project)
            self.files[real_path].routes.setdefault(agent, route)

    def _surveyed(self, route: RuleFile, real_path: str, project: str | None) -> Surveyed:
        source = self.disk.source(route.path)
        personal = route.origin in (Origin.USER, Origin.MANAGED)
        tree = None
        if self._base_dir or (project and not personal):
            tree = self.tree(self._base_dir or project or "")
        if tree and not self._base_dir and route.root and not is_inside(route.root, tree.top):
            tree = None
        activation = source.activation if source else Activation()
        root = route.root or (None if personal else project)
        corrections = self._corrections.over(os.path.dirname(route.path))
        place = root, project, tree, personal
        return Surveyed(route.path, real_path, route.text, activation, *place, corrections)

    def tree(self, folder: str) -> Tree:
        """A package's rules name paths from all over its repository."""
        repository = repository_around(Path(folder))
        top = str(repository) if repository and repository != Path.home() else folder
        if top not in self._trees:
            self._trees[top] = Tree(top)
            for note in self._trees[top].unlisted:
                self.disk.note(note)
        return self._trees[top]


def _outermost_first(path: str) -> tuple[int, str]:
    return path.count(os.sep), path
