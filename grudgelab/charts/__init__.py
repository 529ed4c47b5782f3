"""Charts of results: Altair for exploring, matplotlib for presenting.

Each library takes a second or more to import, so it is loaded only by the chart that needs it.
"""

from typing import TYPE_CHECKING

from grudgelab.adherence.audit import Audit
from grudgelab.charts.overview import Overview

if TYPE_CHECKING:
    import altair as alt
    from matplotlib.figure import Figure

__all__ = ["audit_chart", "audit_figure"]


def audit_chart(audit: Audit, by: str | None = None) -> "alt.HConcatChart | alt.Chart":
    """The checked rules, worst first, beside a heatmap by "session" or "week"."""
    from grudgelab.charts.interactive import overview_chart

    return overview_chart(Overview(audit, by))


def audit_figure(audit: Audit, by: str | None = None) -> "Figure":
    """The same view as `audit_chart`, of the worst rules, for a slide or a README."""
    from grudgelab.charts.figure import overview_figure

    return overview_figure(Overview(audit, by))
