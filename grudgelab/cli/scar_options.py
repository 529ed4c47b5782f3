"""What the commands that run an agent or read Scars share."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import click

from grudgelab.cli import options

_STDOUT, _STDERR = 1, 2

limits = options.together(
    click.option("--seconds", type=float, help="The time limit of one run. Default: 120."),
    click.option("--steps", type=int, help="The most tool calls in one run. Default: 10,000."),
)
folder = click.option(
    "--scars", "folder", default="scars", show_default=True, metavar="DIR", help="The Scars."
)


def emit_document(command: str, **fields: object) -> None:
    options.emit(json.dumps({"command": command, "version": 1} | fields, ensure_ascii=False))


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
