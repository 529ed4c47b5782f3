"""What a reading took in and what it had to leave out."""

from msgspec import Struct

from grudgelab.wording import counted

_EXAMPLES = 20


class Tally(Struct, array_like=True):
    files: int = 0
    damaged_lines: int = 0
    unknown_records: int = 0
    """Records of a type that the reader has never heard of."""
    copies: int = 0
    """Calls and messages seen again after a resume or a fork, and counted once."""
    damaged: list[str] = []
    """The first few damaged lines, as file:line."""
    skipped_files: list[str] = []
    """Files that gave nothing, each with the cause."""

    def add_damage(self, file: str, line: int) -> None:
        self.damaged_lines += 1
        if len(self.damaged) < _EXAMPLES:
            self.damaged.append(f"{file}:{line}")

    def add(self, other: "Tally") -> None:
        self.files += other.files
        self.damaged_lines += other.damaged_lines
        self.unknown_records += other.unknown_records
        self.copies += other.copies
        self.damaged += other.damaged[: _EXAMPLES - len(self.damaged)]
        self.skipped_files += other.skipped_files

    def notes(self) -> list[str]:
        notes = [f"Skipped {cause}" for cause in self.skipped_files[:_EXAMPLES]]
        if more := self.skipped_files[_EXAMPLES:]:
            notes.append(f"Skipped {counted(len(more), 'more file')}.")
        if self.damaged:
            lines = counted(self.damaged_lines, "damaged line")
            notes.append(f"{lines}, the first at {self.damaged[0]}. The rest was read.")
        if self.unknown_records:
            notes.append(f"Skipped {counted(self.unknown_records, 'record')} of an unknown type.")
        return notes
