"""From what the user gave as `transcripts` to the sessions to read."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from grudgelab.transcripts.claude_code.layout import SessionFiles, claude_folder, find_sessions
from grudgelab.transcripts.tally import Tally
from grudgelab.wording import counted

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None


def as_paths(given: Paths) -> tuple[Path, ...] | None:
    if given is None:
        return None
    listed = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(Path(path).expanduser() for path in listed)


def locate(
    transcripts: Sequence[Path] | None, claude_dir: Path | None, tally: Tally
) -> tuple[list[SessionFiles], str]:
    """The sessions, and where we looked. Only a path that the user named must exist."""
    if transcripts is not None:
        return find_sessions(transcripts, tally), ", ".join(
            map(str, transcripts)
        ) or "an empty list"
    home = claude_folder(claude_dir)
    projects = home / "projects"
    if claude_dir is not None and not home.exists():
        projects = home  # Raises below, naming the folder that is missing.
    elif not projects.exists():
        return [], str(projects)
    return find_sessions([projects], tally), str(projects)


def as_path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given).expanduser()


def nothing_found(where: str, tally: Tally) -> str:
    if tally.skipped_files and not tally.files:
        others = len(tally.skipped_files) - 1
        rest = f" Likewise {counted(others, 'other file')}." if others else ""
        return f"No transcript could be read. {tally.skipped_files[0]}{rest}"
    if tally.files:
        return f"The transcripts in {where} hold no calls or replies."
    return f"There are no Claude Code transcripts in {where}."
