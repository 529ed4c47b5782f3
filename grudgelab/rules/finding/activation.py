"""When an agent loads a file, going by its name and its front matter."""

import os

from msgspec import Struct

from grudgelab.rules.finding.conventions import Agent, convention_of
from grudgelab.rules.finding.front_matter import from_root, loose_values, scope_in


class Activation(Struct, frozen=True):
    scope: tuple[str, ...] = ()
    """If there are any globs here, the file loads once a matching file is touched."""
    on_request: bool = False
    """It loads only when the model or the user calls for it."""
    defect: str | None = None
    """What keeps it from loading by itself, where its author may not have meant that."""


def activation(path: str, front_matter: str) -> Activation:
    """Raises FrontMatterError where Claude Code would load the file unscoped."""
    convention, _ = convention_of(path) or (None, None)
    if convention and convention.ignored:
        return Activation(on_request=True, defect=convention.ignored)
    if convention and not convention.modular:
        return Activation(scope_in(front_matter))
    agent = convention.agent if convention else _agent_of_a_copy(path, front_matter)
    if agent is Agent.CURSOR:
        return _cursor(front_matter)
    if agent is Agent.COPILOT:
        return _copilot(front_matter)
    if agent is Agent.WINDSURF:
        return _windsurf(front_matter)
    return Activation(scope_in(front_matter))


def _agent_of_a_copy(path: str, front_matter: str) -> Agent:
    """For a file outside its agent's folder. A `rules` folder may be Claude Code's own."""
    if loose_values(front_matter, "paths"):
        return Agent.CLAUDE
    if path.endswith(".mdc"):
        return Agent.CURSOR
    if "rules" in path.split(os.sep):
        return Agent.CLAUDE
    if loose_values(front_matter, "applyTo"):
        return Agent.COPILOT
    return Agent.WINDSURF if loose_values(front_matter, "trigger") else Agent.CLAUDE


def _cursor(front_matter: str) -> Activation:
    if _word(front_matter, "alwaysApply") == "true":
        return Activation()
    if globs := loose_values(front_matter, "globs"):
        return _by_globs([from_root(glob) for glob in globs])
    if loose_values(front_matter, "description"):
        return Activation(on_request=True)
    defect = "it has no `alwaysApply: true`, `globs` or `description`"
    return Activation(on_request=True, defect=defect)


def _copilot(front_matter: str) -> Activation:
    if globs := loose_values(front_matter, "applyTo"):
        return _by_globs([from_root(glob) for glob in globs])
    described = loose_values(front_matter, "description")
    return Activation(on_request=True, defect=None if described else "it has no `applyTo`")


def _windsurf(front_matter: str) -> Activation:
    trigger, globs = _word(front_matter, "trigger"), loose_values(front_matter, "globs")
    if trigger == "always_on":
        return Activation()
    if trigger == "glob" and globs:
        return _by_globs([from_root(glob) if "/" in glob else glob for glob in globs])
    defects = {"manual": None, "model_decision": None, "glob": "its `trigger: glob` has no `globs`"}
    unknown = "it has no `trigger` of always_on, glob, model_decision or manual"
    return Activation(on_request=True, defect=defects.get(trigger, unknown))


def _by_globs(globs: list[str]) -> Activation:
    """A file for every path is a file for every session."""
    return Activation(() if {"**", "**/*"}.intersection(globs) else tuple(globs))


def _word(front_matter: str, key: str) -> str:
    return "".join(loose_values(front_matter, key)).lower()
