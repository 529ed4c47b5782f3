"""The instruction files behind the paths that the user names."""

import os
from collections.abc import Sequence
from pathlib import Path

from grudgelab.errors import InputError
from grudgelab.rules.finding.disk import AGENTS_FILES, CLAUDE_FILES, LOCAL_FILE, RULES_FOLDER, Disk
from grudgelab.rules.finding.loading import Loading
from grudgelab.rules.model import Origin, RuleFile


def named_files(paths: Sequence[Path]) -> tuple[list[RuleFile], list[str]]:
    """The files with their imports, and a note for each thing skipped."""
    disk = Disk()
    loading = Loading(disk, may_import=lambda path, importer: True)
    for named in map(os.path.abspath, paths):
        for path in _files_in(named, disk) if os.path.isdir(named) else [named]:
            source = disk.required_source(path)
            loading.add(source, Origin.NAMED, scope=source.scope)
    return loading.files, disk.notes


def _files_in(folder: str, disk: Disk) -> list[str]:
    rules = [
        path
        for name in (RULES_FOLDER, "rules")
        for path in disk.markdown_under(os.path.join(folder, name))
    ]
    shared, local = disk.existing(folder, *CLAUDE_FILES), disk.existing(folder, LOCAL_FILE)
    # As in Claude Code, rule folders do not switch the fallback off.
    fallback = [] if shared or local else disk.existing(folder, *AGENTS_FILES)
    files = shared + rules + fallback + local or [
        str(path) for path in sorted(Path(folder).glob("*.md")) if not path.is_dir()
    ]
    if not files:
        raise InputError(
            f"{folder}: no markdown file in this folder. "
            "Name an instruction file, or a folder with a CLAUDE.md or AGENTS.md."
        )
    return files
