"""Which corrections files govern a folder, and where a new one belongs."""

import os
from pathlib import Path

from grudgelab.rules.corrections.model import FILE_NAME, Corrections


class CorrectionsFinder:
    """Looks in each folder once."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[Corrections, ...]] = {}

    def over(self, folder: str) -> tuple[Corrections, ...]:
        """Those in the folder and above it, up to the top of its repository. Nearest first."""
        for current in reversed(self._unseen(folder)):
            above = () if _is_top(current) else self._found[os.path.dirname(current)]
            self._found[current] = (*_read_in(current), *above)
        return self._found[folder]

    def _unseen(self, folder: str) -> list[str]:
        folders = []
        while folder not in self._found:
            folders.append(folder)
            if _is_top(folder):
                break
            folder = os.path.dirname(folder)
        return folders


def new_file_for(folder: str, claude_dir: Path) -> Path:
    """In Claude Code's folder for the user's own rules, and otherwise at the project's top."""
    start = Path(folder)
    if start.is_relative_to(own := os.path.abspath(claude_dir)):
        return Path(own, FILE_NAME)
    folders = [start, *start.parents]
    repository = next((f for f in folders if os.path.lexists(f / ".git")), None)
    # Outside a repository, `.claude/rules` and its kin are inside the project.
    beside_hidden = next((f.parent for f in folders[:2] if f.name.startswith(".")), start)
    return (repository or beside_hidden) / FILE_NAME


def _is_top(folder: str) -> bool:
    return os.path.dirname(folder) == folder or os.path.lexists(os.path.join(folder, ".git"))


def _read_in(folder: str) -> list[Corrections]:
    if not os.path.lexists(path := os.path.join(folder, FILE_NAME)):
        return []
    from grudgelab.rules.corrections.reading import read_corrections, read_text

    return [read_corrections(path, read_text(path))]
