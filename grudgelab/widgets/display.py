"""Showing an audit in a notebook: live under a person, and as a picture everywhere else."""

import os
import uuid
from collections.abc import Callable
from typing import Any

import IPython.display
from IPython.core.getipython import get_ipython

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.backtest import Backtest
from grudgelab.charts.overview import Overview
from grudgelab.errors import InputError
from grudgelab.reports import phrases
from grudgelab.widgets.markup import asset, render

DISPLAY_VARIABLE = "GRUDGELAB_DISPLAY"
_display: Callable[..., Any] = IPython.display.display


def show_audit(audit: Audit, view: Callable[[], Any] | None = None) -> None:
    """Two outputs: the static report, which a saved notebook keeps, and a widget that hides it."""
    if not is_live():
        show_static(audit)
        return
    from grudgelab.widgets.outputs import hiding

    tag = f"gl-{uuid.uuid4().hex}"
    # The report is filled in last, so that the explorer does not wait for matplotlib.
    waiting = {"text/plain": repr(audit), "text/html": render("waiting", audit=audit, tag=tag)}
    report = _display(waiting, raw=True, display_id=True)
    try:
        _display(hiding(tag, (view or audit.explore)()))
    finally:
        report.update(_report(audit, tag), raw=True)


def show_static(audit: Audit) -> None:
    """The headline, notes, chart, rules and latest receipts, with no widget and no script."""
    _display(_report(audit), raw=True)


def backtest_html(tried: Backtest) -> str:
    return render("backtest", tried=tried, css=asset("report.css"))


def is_live() -> bool:
    if wanted := os.environ.get(DISPLAY_VARIABLE, "").strip().lower():
        if wanted not in ("live", "static"):
            raise InputError(f"{DISPLAY_VARIABLE}: {wanted!r} is neither live nor static.")
        return wanted == "live"
    # A front end with a person at it offers input(); papermill and nbconvert do not.
    request: dict[str, Any] = getattr(get_ipython(), "get_parent", dict)()
    return bool(request.get("content", {}).get("allow_stdin"))


def _report(audit: Audit, tag: str = "") -> dict[str, Any]:
    overview, png = Overview(audit), None
    if overview.charted:
        from grudgelab.charts.figure import overview_figure

        png = overview_figure(overview).as_base64()
    receipts = phrases.by_rule(audit.evidence())
    values = {"overview": overview, "receipts": receipts, "png": png, "css": asset("report.css")}
    html = render("report", audit=audit, tag=tag, **values)
    return {"text/plain": repr(audit), "text/html": html} | ({"image/png": png} if png else {})
