"""What the commands that run an agent or read Scars share."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli import options

if TYPE_CHECKING:
    from grudgelab.scars import Limits, Redaction
    from grudgelab.scars.recordings import Recorded

_STDOUT, _STDERR = 1, 2
AGENT_FORMS = "module, module:function, or model=PROVIDER:MODEL,rules=FILE."

limits = options.together(
    click.option("--seconds", type=float, help="The time limit of one run. Default: 120."),
    click.option("--steps", type=int, help="The most tool calls in one run. Default: 10,000."),
)
redaction = options.together(
    click.option("--redact-field", "fields", multiple=True, metavar="KEY", help="Repeatable."),
    click.option(
        "--redact-pattern", "patterns", multiple=True, metavar="REGEX", help="Repeatable."
    ),
    click.option("--redact-addresses", "addresses", is_flag=True, help="Email addresses too."),
    click.option("--keep", multiple=True, metavar="TEXT", help="This is no secret; repeatable."),
    click.option("--no-redact", is_flag=True, help="Do not look for known shapes of secret."),
)
folder = click.option(
    "--scars", "folder", default="scars", show_default=True, metavar="DIR", help="The Scars."
)


def limits_for(recorded: "Recorded | None", seconds: float | None, steps: int | None) -> "Limits":
    """The flags, laid over a Scar's own limits."""
    from grudgelab.scars import Limits, Scar
    from grudgelab.scars.overriding import overridden

    stored = recorded.gate.limits if isinstance(recorded, Scar) else Limits()
    return overridden(stored, seconds=seconds, steps=steps)


def redaction_from(no_redact: bool, **secrets: Any) -> "Redaction":
    from grudgelab.scars import Redaction

    return Redaction(builtin=not no_redact, **secrets)


def check_trace_out(out: str) -> None:
    from grudgelab.scars.recordings import is_trace_file

    check_out(Path(out), lambda path: None if is_trace_file(path) else "a file that is no trace")


def check_out(out: Path, objection: Callable[[Path], str | None]) -> None:
    """Before any run is paid for. `objection` says why an existing file must stay."""
    path = out.expanduser()
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise click.UsageError(f"--out: nothing can be written in {folder}.")
    is_free = not path.exists() or (path.is_file() and not path.stat().st_size)
    if not is_free and (what := objection(path)):
        raise click.UsageError(f"--out would replace {what}: {out}. Choose another name.")


@contextmanager
def agent_output_on_stderr() -> Iterator[None]:
    """What an agent or its subprocess prints must not land in a report."""
    sys.stdout.flush()
    ours = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(ours, _STDOUT)
        os.close(ours)
