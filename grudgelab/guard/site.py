"""Where a guard is kept: a project, and one of three scopes."""

import os
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from grudgelab.errors import InputError
from grudgelab.guard.hook import places
from grudgelab.guard.hook.rulebook import GuardRule, parse_rulebook
from grudgelab.guard.installing.changes import read

PathLike = str | os.PathLike[str]

NO_PROJECT = "The home folder is no project. Run this in one, or give --scope user."


class Scope(StrEnum):
    PROJECT = "project"
    """Committed, for everyone who works on the project."""
    LOCAL = "local"
    """For one person in one project."""
    USER = "user"
    """For one person in every project."""


class Site(Struct, frozen=True, dict=True):
    project: Path
    scope: Scope

    @property
    def rules_file(self) -> Path:
        return Path(places.rules_file(self.scope.value, str(self.project)))

    @property
    def is_possible(self) -> bool:
        """In the home folder, a project's settings would be the user's own."""
        return self.scope is Scope.USER or self.project != Path.home()

    @cached_property
    def rules_text(self) -> str | None:
        """Read once, so that a plan is refused if the rules that it began with have changed."""
        return read(self.rules_file)

    def rules(self) -> tuple[GuardRule, ...]:
        try:
            text = self.rules_text
            return () if text is None else parse_rulebook(text.encode(), str(self.rules_file))
        except InputError as error:
            advice = "Correct it, or delete it and run `grudgelab guard setup`."
            raise InputError(f"{error} {advice}") from error

    def source_of(self, rule: GuardRule) -> Path:
        """The file that a compiled rule came from."""
        return Path(os.path.normpath(self.project / os.path.expanduser(rule.file)))


def as_scope(name: str) -> Scope:
    if name not in list(Scope):
        raise InputError(f"There is no scope {name!r}. Choose from: {', '.join(Scope)}.")
    return Scope(name)


def project_folder(given: PathLike | None = None) -> Path:
    """By default, the one around the working folder."""
    if given is None:
        return project_around(Path.cwd())
    folder = Path(os.path.abspath(os.path.expanduser(given)))
    if not folder.is_dir():
        raise InputError(f"{given}: is not a folder. Give the project's path.")
    return folder


def project_around(start: Path) -> Path:
    """The nearest folder with a guard or a repository, short of the home folder."""
    for folder in (start, *start.parents):
        if folder == Path.home():
            break
        guards = (Site(folder, scope).rules_file for scope in (Scope.PROJECT, Scope.LOCAL))
        if any(path.exists() for path in (folder / ".git", *guards)):
            return folder
    return start


def sites(project: Path, scope: str | None = None) -> list[Site]:
    return [Site(project, each) for each in ([as_scope(scope)] if scope else Scope)]


def guarded_sites(project: Path, scope: str | None = None) -> list[Site]:
    if found := [site for site in sites(project, scope) if site.rules_file.exists()]:
        return found
    kind = f"{scope} guard" if scope else "guard"
    raise InputError(f"There is no {kind} for {project}. Run `grudgelab guard setup`.")
