"""Showing a shrink in a notebook: live under a person, and as a picture everywhere else."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from IPython.core.getipython import get_ipython

from grudgelab import probing
from grudgelab.charts.shrink import Story, Subject
from grudgelab.errors import NotReproducedError
from grudgelab.minimising import Shrink, shrink
from grudgelab.minimising.shrinker import Recording
from grudgelab.scars.agents import AgentLike
from grudgelab.widgets.display import is_live
from grudgelab.widgets.markup import render
from grudgelab.widgets.outputs import Outputs, display
from grudgelab.widgets.shrink.film import style_sheet
from grudgelab.widgets.shrink.view import ShrinkView


def show_shrink(
    subject: Subject, note: str | None = None, fault: probing.Fault | None = None
) -> None:
    """Show a shrink, a Scar or a Scar's file. `note` is small print; `fault` is marked."""
    if get_ipython() is None:
        story = Story(subject, note, fault)
        print(story.headline, *([story.decisive.sentence] if story.decisive else []), sep=". ")
    elif is_live():
        _Outputs(ShrinkView(subject, note, fault)).keep_picture()
    else:
        display(_report(Story(subject, note, fault)), raw=True)


def watch_shrink(
    agent: AgentLike,
    recording: Recording,
    predicate: str,
    *,
    note: str | None = None,
    locate: bool = False,
    on_step: Callable[[Shrink], object] | None = None,
    **options: Any,
) -> Shrink:
    """`shrink`, with the same options and result, shown as it runs.

    `locate` spends a few more replays, to mark the step at which the failure became unavoidable.
    """
    watched, shown = is_live(), None

    def follow(so_far: Shrink) -> None:
        nonlocal shown
        if shown:
            shown.view.follow(so_far)
        elif watched:
            shown = _Outputs(ShrinkView(so_far, note))
        if on_step:
            on_step(so_far)

    try:
        result = shrink(agent, recording, predicate, on_step=follow, **options)
    except BaseException:
        if shown:
            shown.withdraw()
        raise
    if shown:
        shown.view.follow(result)
    fault = None
    if locate and result.ending != "interrupted":
        with suppress(KeyboardInterrupt, NotReproducedError):  # Neither is worth the shrink.
            fault = probing.locate(agent, result, flaky=result.flaky or None)
    if shown:
        if fault:
            shown.view.mark(fault)
        shown.keep_picture()
    else:
        show_shrink(result, note, fault)
    return result


class _Outputs(Outputs):
    def __init__(self, view: ShrinkView) -> None:
        super().__init__(view)
        self.view = view

    def keep_picture(self) -> None:
        self.keep(_report(self.view.story, self.tag))


def _report(story: Story, tag: str = "") -> dict[str, Any]:
    from grudgelab.charts.shrink.slide import Slide

    png = Slide(story).draw(len(story.board.frames) - 1).as_base64()
    html = render("shrink/report", story=story, png=png, tag=tag, css=style_sheet())
    return {"text/plain": story.headline, "text/html": html, "image/png": png}
