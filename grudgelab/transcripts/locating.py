"""From what the user gave as `transcripts` to the sessions to read."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from grudgelab.errors import InputError
from grudgelab.transcripts.claude_code.layout import SessionFiles, claude_folder, find_sessions
from grudgelab.transcripts.tally import Tally
from grudgelab.wording import counted

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None


def as_paths(given: Paths) -> tuple[Path, ...] | None:
    if given is None:
        return None
    listed = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(map(_path, listed))


def locate(
    transcripts: Sequence[Path] | None, claude_dir: Path | None, tally: Tally
) -> tuple[list[SessionFiles], str]:
    """The sessions, and where we looked. Only a path that the user named must exist."""
    if transcripts is not None:
        where = ", ".join(map(str, transcripts)) or "an empty list"
        return find_sessions(transcripts, tally), where
    home = claude_folder(claude_dir)
    projects = home / "projects"
    if claude_dir is not None and not home.exists():
        projects = home  # Raises below, naming the folder that is missing.
    elif not projects.exists():
        return [], str(projects)
    return find_sessions([projects], tally), str(projects)


def _path(given: PathLike) -> Path:
    if not os.fspath(given).strip():
        # As a path it would mean this folder, but it is far likelier to be an unset variable.
        raise InputError('A path is empty. Write "." for the current folder.')
    return Path(given).expanduser()


def as_path(given: PathLike | None) -> Path | None:
    return None if given is None else _path(given)


def nothing_found(where: str, tally: Tally) -> str:
    if tally.skipped_files and not tally.files:
        others = len(tally.skipped_files) - 1
        rest = f" Likewise {counted(others, 'other file')}." if others else ""
        return f"No transcript could be read. {tally.skipped_files[0]}{rest}"
    if tally.files:
        return f"The transcripts in {where} hold no calls or replies."
    return f"There are no Claude Code transcripts in {where}."
