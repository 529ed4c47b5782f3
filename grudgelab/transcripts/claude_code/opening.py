"""What a session's first records say about the rules that it was given."""

from functools import lru_cache

from msgspec import Struct

from grudgelab.events.redaction import scrub
from grudgelab.transcripts.claude_code.layout import SessionFiles
from grudgelab.transcripts.claude_code.records import first_records, optional

# Most sessions of a project record the same text.
_scrub = lru_cache(maxsize=64)(scrub)


class RecordedFile(Struct, frozen=True):
    path: str = ""
    type: str = ""
    content: str = ""


class Opening(Struct, frozen=True, array_like=True):
    project: str | None
    instructions: tuple[RecordedFile, ...]
    """The instruction files loaded at launch, scrubbed. Only recent versions record them."""


def read_opening(session: SessionFiles) -> Opening:
    project: str | None = None
    files: list[RecordedFile] = []
    for record in first_records(session.paths[0]):
        project = project or record.cwd
        if record.attachment and record.attachment.type == "instructions":
            files += optional(record.attachment.files, list[RecordedFile]) or ()
        if project and record.type == "assistant":
            break
    # The agent writes its own memory files, so they are not the user's rules.
    kept = (f for f in files if f.path and not f.type.endswith("Mem"))
    return Opening(project, tuple(RecordedFile(f.path, f.type, _scrub(f.content)) for f in kept))
