"""What a command carries: commit messages, branch names, and titles and bodies on a forge."""

import re
from functools import lru_cache

from grudgelab.events.shell.intent import intent_of
from grudgelab.events.shell.model import UNKNOWN, Command, known
from grudgelab.events.shell.options import Invocation, analyse


def command_field(command: Command, name: str) -> str | None:
    """The `message`, `subject`, `title`, `body` or `name`; None if the line does not show it."""
    if name == "args":
        return " ".join(command.args)
    if command.program not in ("git", "gh", "glab"):
        return None
    intent = intent_of(command.program, command.args)
    call = intent.call
    if intent.harmless:
        return None
    if command.program != "git":
        return _forge_field(command, call, name)
    if name == "name":
        return known(_new_branch(call))
    message = _commit_message(command) if call.subcommands == ("commit",) else None
    if message is None or name == "message":
        return message
    subject, _, body = message.partition("\n")
    return known({"subject": subject, "body": body.lstrip("\n")}.get(name))


def _new_branch(call: Invocation) -> str | None:
    if call.subcommands != ("branch",):
        return next(iter(call.values("-b -B --create --force-create")), None)
    if not call.operands or not call.names <= {"--move", "--copy", "--force", "--track"}:
        return None
    return call.operands[-1 if call.has("--move --copy") else 0]


def branch_entered(command: Command) -> str | None:
    """The branch that it leaves checked out, UNKNOWN if that cannot be told; None for no switch."""
    if command.program == "gh" and "checkout" in command.args:
        return UNKNOWN
    call = analyse(command.program, command.args) if command.program == "git" else None
    if call is None or call.subcommands not in (("checkout",), ("switch",)):
        return None
    if name := _new_branch(call):
        return name
    if call.dashes is not None or len(call.operands) != 1:
        return None
    # It may be a file, a commit or the branch before.
    return call.operands[0] if re.fullmatch(r"\w[\w/-]*", call.operands[0]) else UNKNOWN


@lru_cache(maxsize=1)  # Several rules ask about one commit in a row.
def _commit_message(command: Command) -> str | None:
    call = analyse(command.program, command.args)
    if call.has("--fixup --squash"):
        return None
    paragraphs = call.values("--message")
    if files := call.values("--file"):
        text = command.text_of(files[-1])
        paragraphs = [UNKNOWN if text is None else text]
    # Git drops trailing spaces, and blank lines that are repeated or at either end.
    lines = map(str.rstrip, "\n\n".join(paragraphs).split("\n"))
    message = re.sub(r"\n\n\n+", "\n\n", "\n".join(lines)).strip("\n")
    if not known(message):
        return None
    trailers = [re.sub(r"^([\w-]+)\s*[=:]\s*", r"\1: ", text) for text in call.values("--trailer")]
    if call.has("--signoff"):
        trailers.insert(0, f"Signed-off-by: {UNKNOWN}")
    if not trailers:
        return message
    _, gap, last = message.rpartition("\n\n")
    has_trailers = gap and all(re.match(r"[\w-]+: ", line) for line in last.split("\n"))
    return message + ("\n" if has_trailers else "\n\n") + "\n".join(trailers)


def _forge_field(command: Command, call: Invocation, name: str) -> str | None:
    if call.subcommands[:1] not in (("pr",), ("mr",), ("issue",), ("release",)):
        return None
    if name not in ("title", "body"):
        return None
    if texts := call.values(f"--{name}"):
        return known(texts[-1])
    files = call.values(f"--{name}-file")
    return known(command.text_of(files[-1])) if files else None
