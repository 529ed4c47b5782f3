"""`--judge`, for the commands that report an audit."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

import grudgelab
from grudgelab.cli import model_options
from grudgelab.cli.options import complain, together

if TYPE_CHECKING:
    from grudgelab.adherence.audit import Audit
    from grudgelab.adherence.judging import Judgment
    from grudgelab.models import Model

judge_options = together(
    click.option(
        "--judge",
        is_flag=False,
        flag_value="claude",
        metavar="[MODEL]",
        help=f"Have a model judge the rules with no check: {model_options.FORMS}. Alone: claude.",
    ),
    model_options.settings("judge"),
    click.option(
        "--exclude-project",
        multiple=True,
        metavar="TEXT",
        help="Send the judge nothing from this project; repeatable.",
    ),
    click.option("--no-judge", is_flag=True, help="Call no model, even with --judge."),
)


@dataclass(frozen=True)
class Judge:
    model: "Model"
    excluded: tuple[str, ...]

    def __call__(self, audit: "Audit") -> "Judgment | None":
        """None if the audit has a problem that stops the judge too, which it reports itself."""
        from grudgelab.adherence.judging import judge
        from grudgelab.adherence.unchecked import is_workable

        if not is_workable(audit):
            return None
        model_options.announce(self.model, "scrubbed spans")
        return judge(audit, self.model, exclude_projects=self.excluded)


def take_judge(values: dict[str, Any]) -> Judge | None:
    """Removes the values of `judge_options`. A bad name is refused before the audit is run."""
    name, off, excluded = map(values.pop, ("judge", "no_judge", "exclude_project"))
    chosen = model_options.take_settings(values)
    if name is None and (chosen or excluded) and not off:  # housebroken judges by default.
        complain("No model is called without --judge, so the judge's options do nothing.")
    return None if name is None or off else Judge(grudgelab.connect(name, **chosen), excluded)
