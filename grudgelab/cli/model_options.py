"""The options with which a command is given a model."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from grudgelab.cli.options import together

if TYPE_CHECKING:
    from grudgelab.models import Model

FORMS = "claude, or PROVIDER:MODEL with anthropic, openai, ollama, llamacpp, vllm or compatible"
_SETTINGS = ("url", "budget", "workers", "timeout", "cache")


def settings(prefix: str) -> Callable[[Any], Any]:
    """Named --PREFIX-url and so on."""
    return together(
        click.option(f"--{prefix}-url", "url", metavar="URL", help="The model's server."),
        click.option(
            f"--{prefix}-budget", "budget", type=click.IntRange(0), help="Most calls. Default: 20."
        ),
        click.option(
            f"--{prefix}-workers", "workers", type=click.IntRange(1), help="At once. Default: 4."
        ),
        click.option(
            f"--{prefix}-timeout", "timeout", type=float, help="Seconds a call. Default: 120."
        ),
        click.option(
            f"--no-{prefix}-cache",
            "cache",
            flag_value=False,
            default=None,
            help="Neither reuse nor keep answers.",
        ),
    )


def take_settings(values: dict[str, Any]) -> dict[str, Any]:
    """Removes the values of `settings`, and gives those that were set."""
    return {name: value for name in _SETTINGS if (value := values.pop(name)) is not None}


def announce(model: "Model", what: str) -> None:
    from grudgelab.reports.phrases import one_line
    from grudgelab.wording import counted

    calls = counted(model.budget.limit, "call")
    notice = f"Sending {what} to {model.name} ({model.provider.destination}), in at most {calls}."
    click.echo(one_line(notice), err=True)
