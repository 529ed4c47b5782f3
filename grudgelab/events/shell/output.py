"""What the few programs that only pass text along will print."""

import re
from collections.abc import Sequence

from grudgelab.events.shell.escapes import unescape
from grudgelab.events.shell.model import UNKNOWN, Command

MAX_PRINTED = 2_000_000
_SILENT = frozenset(("cd", "true", ":", "export", "set"))
_PREDICTABLE = _SILENT | {"echo", "printf", "cat", "tee", "which", "command", ""}


def output_of(command: Command) -> str:
    """The command's standard output, with UNKNOWN for whatever the line does not show."""
    if command.program not in _PREDICTABLE:
        return UNKNOWN
    args = command.args
    match command.program:
        case "echo":
            return _echo(args)
        case "printf":
            return _printf(args[1:] if args[:1] == ("--",) else args)
        case "cat" if len(args) < 10:
            texts = map(command.text_of, args or ("-",))
            return "".join(UNKNOWN if text is None else text for text in texts)
        case "tee" if command.stdin is not None:
            return command.stdin
        # `$(which git) push` runs git, wherever that is.
        case "which" if len(args) == 1:
            return f"{UNKNOWN}/{args[0]}\n"
        case "command" if len(args) == 2 and args[0] == "-v":
            return f"{UNKNOWN}/{args[1]}\n"
        case "":  # `$(<file)`
            return UNKNOWN if command.stdin is None else command.stdin
    return "" if command.program in _SILENT else UNKNOWN


def _echo(args: Sequence[str]) -> str:
    count = 0
    while count < len(args) and args[count][:1] == "-" and re.fullmatch("-[neE]+", args[count]):
        count += 1
    flags, text = "".join(args[:count]), " ".join(args[count:])
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf(args: Sequence[str]) -> str:
    if not args or args[0] == "-v":
        return ""
    if len(args) * len(args[0]) > MAX_PRINTED:
        return UNKNOWN
    pieces = re.split(r"(%[-+ #\d.*]*+.)", unescape(args[0]))
    waiting = list(reversed(args[1:]))
    printed: list[str] = []
    while True:
        before = len(waiting)
        for index, piece in enumerate(pieces):
            printed.append(_convert(piece, waiting) if index % 2 else piece)
        # The format is used again for as long as it takes arguments and some are left.
        if len(waiting) in (0, before):
            return "".join(printed)


def _convert(directive: str, waiting: list[str]) -> str:
    if directive == "%%":
        return "%"
    value = waiting.pop() if waiting else ""
    if directive == "%b":
        return unescape(value)
    return value if directive in ("%s", "%d") else UNKNOWN
