"""Showing trends in a notebook: live under a person, and as a picture everywhere else."""

from typing import Any

from grudgelab.adherence.trends.result import Trends
from grudgelab.widgets.display import is_live
from grudgelab.widgets.markup import asset, render
from grudgelab.widgets.outputs import Outputs, display
from grudgelab.widgets.trends.view import SHARED, splits_of


def show_trends(trends: Trends) -> None:
    if is_live():
        outputs = Outputs(trends.explore())
        outputs.keep(_report(trends, outputs.tag))
    else:
        display(_report(trends), raw=True)


def _report(trends: Trends, tag: str = "") -> dict[str, Any]:
    from grudgelab.charts.trends.figure import trends_figure  # The view need not wait for this.

    png = trends_figure(trends).as_base64()
    shifted = [(r, splits_of(trends, r)) for r in trends.results if trends.alarms_of(r.rule_id)]
    values = {"trends": trends, "shifted": shifted, "css": asset("report.css")}
    html = render("trends/report", png=png, tag=tag, **values, **SHARED)
    return {"text/plain": repr(trends), "text/html": html, "image/png": png}
