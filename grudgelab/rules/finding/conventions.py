"""Where each agent keeps its instruction files, and what a file's path says about it."""

import os
import re
from enum import StrEnum

from msgspec import Struct


class Agent(StrEnum):
    CLAUDE = "Claude Code"
    ANY = "AGENTS.md"
    """Codex, and the many others that read this file."""
    GEMINI = "Gemini CLI"
    CURSOR = "Cursor"
    COPILOT = "Copilot"
    WINDSURF = "Windsurf"


class Convention(Struct, frozen=True):
    agent: Agent
    pattern: str
    """The end of the path, from the folder that the file speaks for."""
    modular: bool = False
    """Its front matter says when it loads."""
    hops: int = 0
    """How deep the agent follows `@path` imports."""
    ignored: str | None = None
    """Why the agent passes over such a file."""


CLAUDE_HOPS = 4

_CONVENTIONS = (
    Convention(Agent.CLAUDE, r"\.claude/rules/.+\.md", modular=True, hops=CLAUDE_HOPS),
    Convention(Agent.CLAUDE, r"(?:\.claude/)?CLAUDE\.md|CLAUDE\.local\.md", hops=CLAUDE_HOPS),
    Convention(Agent.ANY, r"(?:\.claude/)?AGENTS\.md|AGENTS\.override\.md", hops=CLAUDE_HOPS),
    Convention(Agent.GEMINI, r"(?:\.gemini/)?GEMINI\.md", hops=5),
    Convention(Agent.CURSOR, r"\.cursor/rules/.+\.mdc", modular=True),
    Convention(Agent.CURSOR, r"\.cursorrules"),
    Convention(
        Agent.CURSOR,
        r"\.cursor/rules/(?!(?:.*/)?README\.md$).+\.md",
        ignored="Cursor reads only `.mdc` files in this folder",
    ),
    Convention(Agent.COPILOT, r"\.github/copilot-instructions\.md", hops=CLAUDE_HOPS),
    Convention(Agent.COPILOT, r"\.github/instructions/.+\.instructions\.md", modular=True),
    Convention(
        Agent.COPILOT,
        r"\.github/instructions/(?!(?:.*/)?README\.md$).+\.md",
        ignored="Copilot reads only `*.instructions.md` files in this folder",
    ),
    Convention(Agent.WINDSURF, r"\.(?:windsurf|devin)/rules/.+\.md", modular=True),
    Convention(Agent.WINDSURF, r"\.windsurfrules"),
)
_ANY_CONVENTION = re.compile(f"/(?:{'|'.join(f'({c.pattern})' for c in _CONVENTIONS)})$")

OTHER_FILES = (
    *("GEMINI.md", ".cursorrules", ".windsurfrules"),
    os.path.join(".github", "copilot-instructions.md"),
)
OTHER_FOLDERS = (
    *(os.path.join(name, "rules") for name in (".cursor", ".windsurf", ".devin")),
    os.path.join(".github", "instructions"),
)


def convention_of(path: str) -> tuple[Convention, str] | None:
    """The convention that an absolute path follows, and the folder that the file speaks for."""
    found = _ANY_CONVENTION.search(path.replace(os.sep, "/"))
    if not (found and found.lastindex):
        return None
    return _CONVENTIONS[found.lastindex - 1], path[: found.start()] or os.sep
