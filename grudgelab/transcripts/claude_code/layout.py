"""Finding transcript files and grouping each session's with those of its subagents."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from grudgelab.errors import InputError
from grudgelab.transcripts.claude_code.records import first_records
from grudgelab.transcripts.tally import Tally

_SUBAGENTS = f"{os.sep}subagents{os.sep}"
_SUBAGENT_FILE = f"{os.sep}agent-"
_SUFFIX = ".jsonl"
_PACKED = (".jsonl.gz", ".jsonl.zst", ".jsonl.xz", ".jsonl.bz2")


class SessionFiles(Struct, frozen=True, array_like=True):
    """One session's transcripts. They are read together: a subagent's test run counts for all."""

    key: str
    """The main file's path without its suffix, whether or not that file exists."""
    paths: tuple[str, ...]
    size: int
    stamp: str
    """Changes when any of the files does."""


def claude_folder(given: Path | None = None) -> Path:
    return (given or Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")).expanduser()


def subagent_of(path: str) -> str | None:
    name = path.rpartition(os.sep)[2]
    return name[len("agent-") :].removesuffix(_SUFFIX) if name.startswith("agent-") else None


def note_of(subagent_file: str) -> str:
    """The file beside it that may say what type of subagent it is."""
    return subagent_file.removesuffix("jsonl") + "meta.json"


def find_sessions(paths: Sequence[Path], tally: Tally) -> list[SessionFiles]:
    files: set[str] = set()
    for path in paths:
        name = os.path.realpath(path)
        if not os.path.exists(name):
            raise InputError(
                f"{path}: no such file or folder, so there are no transcripts to read."
            )
        if os.path.isdir(name):
            files.update(_walk(name, tally))
            continue
        files.add(name)
        if os.path.isdir(subagents := name.removesuffix(_SUFFIX) + _SUBAGENTS):
            files.update(_walk(subagents, tally))
    groups: dict[str, list[str]] = {}
    for file in sorted(files):
        if not file.isascii() and (shown := file.encode(errors="replace").decode()) != file:
            tally.skipped_files.append(f"{shown}: its name is not valid UTF-8.")
            continue
        groups.setdefault(_session_key(file), []).append(file)
    return [_stamped(key, group) for key, group in sorted(groups.items())]


def _walk(folder: str, tally: Tally) -> Iterator[str]:
    pending, followed = [folder], {folder}
    while pending:
        try:
            entries = list(os.scandir(pending.pop()))
        except OSError as error:
            tally.skipped_files.append(f"{error.filename}: {error.strerror}.")
            continue
        for entry in entries:
            if entry.name.endswith(_SUFFIX):
                # A workflow keeps a journal beside its agents' transcripts.
                if entry.name != "journal.jsonl":
                    yield entry.path
            elif entry.name.endswith(_PACKED):
                tally.skipped_files.append(f"{entry.path}: it is compressed.")
            elif entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            elif entry.is_dir() and (target := os.path.realpath(entry)) not in followed:
                followed.add(target)
                pending.append(target)


def _session_key(file: str) -> str:
    if _SUBAGENT_FILE in file and subagent_of(file):
        if _SUBAGENTS in file:
            return file.rpartition(_SUBAGENTS)[0]
        # In the 2.0 layout only the records say whose subagent this is.
        for record in first_records(file):
            if record.session_id:
                return os.path.join(os.path.dirname(file), record.session_id)
    return file.removesuffix(_SUFFIX)


def _stamped(key: str, files: list[str]) -> SessionFiles:
    files.sort(key=(key + _SUFFIX).__ne__)
    size, stamps = 0, []
    for file in files:
        try:
            status = os.stat(file)
        except OSError:
            continue  # The reader reports it.
        size += status.st_size
        if _SUBAGENT_FILE in file and os.access(note_of(file), os.R_OK):
            stamps.append("noted")
        stamps.append(f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}")
    return SessionFiles(key, tuple(files), size, " ".join(stamps))
