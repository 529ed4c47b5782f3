"""The instruction files behind the paths that the user names."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grudgelab.errors import InputError
from grudgelab.rules.corrections.model import FILE_NAME
from grudgelab.rules.finding.conventions import OTHER_FILES, OTHER_FOLDERS, convention_of
from grudgelab.rules.finding.disk import AGENTS_FILES, CLAUDE_FILES, LOCAL_FILE, RULES_FOLDER, Disk
from grudgelab.rules.finding.loading import Loading
from grudgelab.rules.model import Origin, RuleFile
from grudgelab.wording import counted


def named_files(paths: Sequence[Path]) -> tuple[list[RuleFile], list[str]]:
    """The files with their imports, and a note for each thing skipped."""
    disk = Disk()
    loading = Loading(disk, may_import=lambda path, importer: True)
    named = list(map(os.path.abspath, paths))
    chosen = [path for place in named for path in files_named_by(place, disk)]
    for path in chosen:
        source = disk.required_source(path)
        if os.path.basename(path) == FILE_NAME:  # It brings its checks, and none of it is prose.
            loading.add(replace(source, text="", imports=()), Origin.NAMED)
        elif source.activation.on_request and path not in named:
            disk.note(f"Skipped {path}: it does not load by itself. Name the file to use it.")
        else:
            loading.add(source, Origin.NAMED, scope=source.scope)
    seen = {*map(os.path.realpath, chosen), *loading.by_real_path}
    others = [path for place in named for path in other_agents_files(place, disk)]
    if unused := [path for path in others if os.path.realpath(path) not in seen]:
        files = counted(len(unused), "file")
        disk.note(f"Skipped {files} for other agents, such as {unused[0]}. Name them to use them.")
    return loading.files, disk.notes


def files_named_by(place: str, disk: Disk) -> list[str]:
    """Of a folder: Claude Code's files, or else the other agents', or else its markdown."""
    if not os.path.isdir(place):
        return [place]
    files = _claude_files(place, disk) or other_agents_files(place, disk) or _loose(place)
    files = files or disk.existing(place, FILE_NAME)
    if not files:
        raise InputError(
            f"{place}: no markdown file in this folder. "
            "Name an instruction file, or a folder with a CLAUDE.md or AGENTS.md."
        )
    return files


def other_agents_files(folder: str, disk: Disk) -> list[str]:
    """Those of a project's folder, or those in a folder such as `.cursor` or `.github`."""
    places = [os.path.join(folder, name) for name in (*OTHER_FILES, *OTHER_FOLDERS)]
    beside = [os.path.join(os.path.dirname(folder), name) for name in OTHER_FILES + OTHER_FOLDERS]
    places += [place for place in beside if folder in (place, os.path.dirname(place))]
    paths = [path for place in places for path in disk.files_under(place) or [place]]
    return [path for path in paths if os.path.lexists(path) and convention_of(path)]


def _claude_files(folder: str, disk: Disk) -> list[str]:
    theirs = set(other_agents_files(folder, disk))
    rules = [
        path
        for name in (RULES_FOLDER, "rules")
        for path in disk.markdown_under(os.path.join(folder, name))
        if path not in theirs
    ]
    shared, local = disk.existing(folder, *CLAUDE_FILES), disk.existing(folder, LOCAL_FILE)
    # As in Claude Code, rule folders do not switch the fallback off.
    fallback = [] if shared or local else disk.existing(folder, *AGENTS_FILES)
    return shared + rules + fallback + local


def _loose(folder: str) -> list[str]:
    paths = sorted([*Path(folder).glob("*.md"), *Path(folder).glob("*.mdc")])
    return [str(path) for path in paths if not path.is_dir()]
