"""Rules that never reach the agent."""

import os
import re
from collections.abc import Iterator

from grudgelab.events.globs import globs
from grudgelab.rules.finding.conventions import Agent, convention_of
from grudgelab.rules.finding.disk import Setback
from grudgelab.rules.finding.loading import NO_SUCH_FILE, imported_path
from grudgelab.rules.linting.results import Check, Finding, Severity
from grudgelab.rules.linting.survey import Survey, Surveyed
from grudgelab.rules.linting.tree import Tree

_NAMES = {name.casefold(): name for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md")}
_READ_AT_MOST = {
    Agent.ANY: (32 * 1024, "By default Codex reads only the first 32 KiB"),
    Agent.WINDSURF: (12_000, "Windsurf reads only the first 12,000 characters"),
}
_FIXED_START = re.compile(r"[^*?{\[]*(?:/|$)")


def never_loading(survey: Survey) -> Iterator[Finding]:
    for setback in survey.disk.setbacks.values():
        yield _setback_finding(setback, survey.files.get(os.path.realpath(setback.path)))
    for file in survey.files.values():
        yield from _unloaded(
            file, file.tree or (survey.tree(file.project) if file.project else None)
        )
    if survey.project:
        yield from _misnamed(survey.project)


def _unloaded(file: Surveyed, tree: Tree | None) -> Iterator[Finding]:
    if defect := file.activation.defect:
        convention, _ = convention_of(file.path) or (None, None)
        if convention and convention.ignored:
            yield _finding(Severity.WARNING, file.path, 1, f"This file never loads: {defect}.")
        else:
            message = f"This file loads only when you mention it: {defect}."
            yield _finding(Severity.INFO, file.path, 1, message)
    if tree:
        yield from _dead_globs(file, tree)
    for agent, (limit, fact) in _READ_AT_MOST.items():
        if agent in file.routes and convention_of(file.routes[agent].path) and file.text[limit:]:
            line = file.text.count("\n", 0, limit) + 1
            yield _finding(Severity.INFO, file.path, line, f"{fact}, which end about here.")


def _setback_finding(setback: Setback, file: Surveyed | None) -> Finding:
    """`file` is None if it could not be read."""
    if not (setback.target and file):
        message = setback.cause[0].upper() + setback.cause[1:]
        return _finding(Severity.WARNING, setback.path, 1, message)
    target, severity = setback.target, Severity.WARNING
    message = f"`@{target}` imports nothing: {setback.cause}"
    if setback.cause == NO_SUCH_FILE:
        path = imported_path(target, setback.path)
        inside = file.tree and file.tree.relative(path)
        if os.path.isfile(path.rstrip(".,;:!?)")):
            message += f" The `{path[-1]}` is taken for part of the path."
        elif file.root and os.path.isfile(os.path.join(file.root, target)):
            message += " An import's path starts at the importing file's own folder."
        elif file.tree and not file.personal and (not inside or file.tree.is_unknowable(inside)):
            severity = Severity.INFO
            message += " It is not checked in, so others may have it."
    line = file.line_of("@" + target.replace(" ", "\\ "))
    return _finding(severity, file.path, line, message, target)


def _misnamed(project: str) -> Iterator[Finding]:
    names = sorted(os.listdir(project))
    for name in names:
        if (right := _NAMES.get(name.casefold(), name)) not in names:
            message = f"Where letter case counts, as on Linux, only `{right}` loads."
            yield _finding(Severity.WARNING, os.path.join(project, name), 1, message)


def _dead_globs(file: Surveyed, tree: Tree) -> Iterator[Finding]:
    root = tree.relative(file.root or file.project or tree.top) or ""
    own = [glob for glob in file.activation.scope if not glob.startswith("!")]
    dead = [glob for glob in own if not _matches(glob, root, tree)]
    # The user's own rules may be for other projects.
    never = dead == own and not file.personal
    if dead != own:  # Beside globs that match, one for a suffix not used yet is no fault.
        dead = [
            glob for glob in dead if not os.path.exists(tree.absolute(_fixed_start(glob, root)))
        ]
    for glob in dead[:1] if never else dead:
        written = ", ".join(f"`{g.removeprefix('/')}`" for g in (dead if never else [glob]))
        message = f"No file in this project matches {written}"
        message += ", so this file never loads." if never else "."
        if _matches(deep := f"**/{glob.lstrip('/')}", root, tree):
            message += f" Did you mean `{deep}`?"
        severity, subject = Severity.WARNING if never else Severity.INFO, glob.removeprefix("/")
        yield _finding(severity, file.path, file.line_of(subject), message, subject)


def _fixed_start(glob: str, root: str) -> str:
    start = _FIXED_START.match(glob)
    return f"{root}/{start[0].strip('/') if start else ''}".strip("/")


def _matches(glob: str, root: str, tree: Tree) -> bool:
    fixed = _fixed_start(glob, root)
    if (fixed != root and tree.is_unknowable(fixed)) or glob.startswith("~"):
        return True
    matcher = globs((glob,))
    return any(matcher.match(f"/{path}", f"/{root}") for path in tree.files)


def _finding(
    severity: Severity, file: str, line: int, message: str, subject: str | None = None
) -> Finding:
    return Finding(Check.NEVER_LOADS, severity, file, line, message, subject)
