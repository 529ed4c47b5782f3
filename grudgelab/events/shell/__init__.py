"""The one shell reader: which programs a bash line runs, and what they do. See docs/shell.md."""

from grudgelab.events.shell.effects import file_effects, may_edit
from grudgelab.events.shell.fields import branch_entered, command_field
from grudgelab.events.shell.model import UNKNOWN, Command, FileEffect, ShellLine
from grudgelab.events.shell.pattern import CommandPattern
from grudgelab.events.shell.reader import read_shell

__all__ = [
    "UNKNOWN",
    "Command",
    "CommandPattern",
    "FileEffect",
    "ShellLine",
    "branch_entered",
    "command_field",
    "file_effects",
    "may_edit",
    "read_shell",
]
