"""The `grudgelab` command. Each command's module imports the engine only when it runs."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from grudgelab import __version__
from grudgelab.cli.exiting import exit_soon
from grudgelab.cli.options import BAD_INPUT, INTERRUPTED, complain, emit
from grudgelab.errors import GrudgelabError

_OWN_FLAGS = ("-h", "--help", "--version")
_COMMANDS = (
    "audit",
    "rank",
    "evidence",
    "trends",
    "ledger",
    "rules",
    "backtest",
    "draft",
    "advise",
    "lint",
    "capture",
    "mcp",
    "shrink",
    "reproduce",
    "locate",
    "admit",
    "fuzz",
    "run",
    "scars",
    "ablate",
    "suite",
    "bisect",
    "drift",
    "compile",
    "convert",
    "guard",
    "demo",
    "lab",
    "notebook",
)


class _Commands(click.Group):
    """Each command is the function of that name in the module of that name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="grudgelab")
def cli() -> None:
    """See which CLAUDE.md and AGENTS.md rules your coding agent breaks, with receipts.

    With no command, runs `audit`. New here? Try `grudgelab demo`.

    Exit codes: 0 success, 1 a threshold not met, 2 bad input or a failure of ours.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    code = _run(_with_command(list(sys.argv[1:] if arguments is None else arguments)))
    if arguments is None:
        exit_soon(code)
    return code


def _run(words: list[str]) -> int:
    gc.set_threshold(100_000)  # An audit makes many objects and hardly any cycles.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Transcripts hold characters that a pipe may not.
    try:
        return cli.main(words, "grudgelab", standalone_mode=False) or 0
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception as error:
        _report(error, words)
        return BAD_INPUT
    finally:
        gc.freeze()  # Spares the interpreter a last, useless sweep as it exits.


def _with_command(words: list[str]) -> list[str]:
    if words[:1] == ["scan"]:  # housebroken's name for it
        return ["audit", *words[1:]]
    if not words or (words[0].startswith("-") and words[0] not in _OWN_FLAGS):
        return ["audit", *words]
    return words


def _report(error: Exception, words: list[str]) -> None:
    from grudgelab.events.redaction import scrub
    from grudgelab.transcripts.urls import hidden_in

    if "--debug" in words:
        import traceback

        click.echo(scrub(hidden_in(traceback.format_exc(), words)), err=True, nl=False)
    if isinstance(error, click.ClickException):
        message = f"{error.format_message()} See --help."
    elif isinstance(error, GrudgelabError):
        message = str(error)
    else:  # Its text is not ours, and may quote a transcript.
        cause = scrub(hidden_in(repr(error), words))
        message = f"Internal error: {cause}. Run again with --debug for the traceback."
    complain(message := hidden_in(message, words))
    if "--json" in words or "--format json" in " ".join(words).replace("=", " "):
        import json

        emit(json.dumps({"error": message, "error_type": type(error).__name__}))
