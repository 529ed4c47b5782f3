"""An instruction file, and one rule in it."""

from enum import StrEnum

from msgspec import Struct


class Origin(StrEnum):
    NAMED = "named"
    MANAGED = "managed"
    USER = "user"
    PROJECT = "project"
    LOCAL = "local"
    NESTED = "nested"


class RuleFile(Struct, frozen=True):
    path: str
    text: str
    """The whole file, front matter included, so that line numbers are the file's own."""
    origin: Origin
    root: str | None = None
    """The folder its relative paths start at. None means each session's own folder."""
    scope: tuple[str, ...] = ()
    """Globs from `root`. If there are any, the file binds only once a matching file is touched."""


class Kind(StrEnum):
    FORBIDDEN_COMMAND = "forbidden_command"
    FORBIDDEN_FLAG = "forbidden_flag"
    USE_X_NOT_Y = "use_x_not_y"
    PROTECTED_PATH = "protected_path"
    FORBIDDEN_CONTENT = "forbidden_content"
    REQUIRED_BEFORE = "required_before"
    REQUIRED_AFTER = "required_after"
    COMMIT_FORMAT = "commit_format"
    NAMING = "naming"
    ASSISTANT_TEXT = "assistant_text"
    TOOL_CHOICE = "tool_choice"
    NEEDS_PERMISSION = "needs_permission"
    UNRECOGNISED = "unrecognised"
    """A concrete instruction that the compiler has no safe check for."""
    JUDGMENT = "judgment"
    """An instruction that no mechanical check could settle."""
    DESCRIPTION = "description"
    """Not an instruction."""


class Rule(Struct, frozen=True):
    id: str
    """From the rule's own words alone, so it survives edits elsewhere in the file."""
    text: str
    line: int
    heading: str | None
    kind: Kind
    predicate: str | None = None
    reason: str | None = None
    """Why there is no predicate."""
    left_out: str | None = None
    """What the predicate leaves unchecked of the rule's bans."""
