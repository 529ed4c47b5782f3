"""Showing an ablation in a notebook: live under a person, and as a picture everywhere else."""

from typing import Any

from grudgelab.ablation import Ablation
from grudgelab.charts.forest import ablation_figure
from grudgelab.charts.forest.lines import plot_of_ablation
from grudgelab.widgets.ablation.view import show_values
from grudgelab.widgets.display import is_live
from grudgelab.widgets.markup import asset, render
from grudgelab.widgets.outputs import Outputs, display


def show_ablation(ablation: Ablation) -> None:
    if not is_live():
        display(_report(ablation), raw=True)
        return

    def keep_picture(latest: Ablation) -> None:
        outputs.keep(_report(latest, outputs.tag))

    view = ablation.explore()
    outputs, view.on_result = Outputs(view), keep_picture
    keep_picture(ablation)


def _report(ablation: Ablation, tag: str = "") -> dict[str, Any]:
    png = ablation_figure(ablation).as_base64()
    values = show_values(ablation, plot_of_ablation(ablation))
    html = render("ablation/report", png=png, tag=tag, css=asset("report.css"), **values)
    return {"text/plain": repr(ablation), "text/html": html, "image/png": png}
