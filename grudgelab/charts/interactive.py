"""The audit as an Altair chart: rules, their rates and the heatmap, side by side on shared rows.

Text from the audit reaches the chart only as data, never inside an expression.
"""

import textwrap
from collections.abc import Mapping
from typing import Any

import altair as alt
import msgspec

from grudgelab.adherence.results import Verdict
from grudgelab.charts.overview import Overview
from grudgelab.charts.style import CELL_HEIGHTS, LEGEND, RATE_TITLE, Palette
from grudgelab.reports.phrases import one_line

_ROW = 22
_FONT = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Arial, sans-serif"
_Y = alt.Y("row:O", axis=None, scale=alt.Scale(padding=0))
_ROWS = alt.Chart(alt.NamedData("rows")).encode(y=_Y)
_RULE_TIP = [alt.Tooltip("label:N", title="Rule"), alt.Tooltip("summary:N", title="Result")]


def overview_chart(overview: Overview) -> alt.HConcatChart | alt.Chart:
    palette = Palette()
    if not overview.charted:
        lines = textwrap.wrap(one_line(overview.why_empty), 100)
        message = alt.Chart(alt.InlineData([{"lines": lines}]), width=700, height=20 * len(lines))
        message.view = alt.ViewBackground(stroke=None)
        worded: alt.Chart = message.mark_text(fontSize=14).encode(text="lines:N")
        return worded
    left_out = overview.left_out(len(overview.charted))
    title = alt.Title(
        overview.audit.headline, subtitle=left_out, fontSize=15, color=palette.ink, dx=8, offset=16
    )
    sheet = msgspec.to_builtins(overview.sheet(overview.charted))
    chart = template(palette, sheet.pop("axis")).properties(title=title)
    chart.datasets = sheet
    return chart


def template(palette: Palette, axis: object = None) -> alt.HConcatChart:
    """The chart without data: a `Sheet` gives the datasets and the parameter `axis`."""
    panels = _names(palette), _verdicts(palette), _rates(palette), _heatmap(palette)
    chart: alt.HConcatChart = (
        alt.hconcat(*panels, spacing=0, bounds="flush", data=alt.NamedData("rows"))
        .add_params(alt.param("axis", value=axis))
        .add_params(alt.param("picked_row", value=-1), alt.param("picked_column", value=-1))
        .resolve_scale(y="shared", color="independent")
        .configure(background=palette.paper, font=_FONT, padding=2)
        .configure_view(stroke=None)
        .configure_text(fontSize=13, color=palette.ink)
        .configure_title(
            anchor="start",
            frame="group",
            fontSize=12,
            color=palette.muted,
            offset=6,
            subtitleColor=palette.muted,
        )
        .configure_axis(**_axis_style(palette))
        .configure_legend(labelColor=palette.muted, labelFontSize=11, labelLimit=0)
    )
    return chart


def _axis_style(palette: Palette) -> dict[str, Any]:
    lines = {"domain": False, "ticks": False, "gridColor": palette.line, "gridOpacity": 0.6}
    return lines | {"labelColor": palette.muted, "labelFontSize": 11, "labelPadding": 5}


def _panel(palette: Palette, title: alt.Title, width: int, *layers: alt.Chart) -> Any:
    """Behind the layers lies a band for each row, which takes its clicks and shows the pick."""
    shade = alt.expr("datum.row == picked_row ? 0.55 : 0")
    band = _ROWS.mark_rect(color=palette.line, opacity=shade, aria=False).encode(
        x=alt.value(0), x2=alt.value("width"), tooltip=_RULE_TIP
    )
    return alt.layer(band, *layers, title=title, width=width, height=alt.Step(_ROW))


def _colors(field: str, colors: Mapping[Verdict, str], legend: alt.Legend | None = None) -> Any:
    scale = alt.Scale(domain=list(map(str, colors)), range=list(colors.values()))
    return alt.Color(f"{field}:N", scale=scale, legend=legend)


def _names(palette: Palette) -> Any:
    # Vega-Lite names each panel's width after its place, and a view may resize the panels.
    names = _ROWS.mark_text(align="left", x=8, limit=alt.expr("concat_0_width - 16"))
    title = alt.Title("Rule, worst first", dx=8)
    return _panel(palette, title, 300, names.encode(text="label:N", tooltip=_RULE_TIP))


def _verdicts(palette: Palette) -> Any:
    badges = _ROWS.mark_text(align="left", x=0, fontWeight=600, fontSize=12).encode(
        text="badge:N", color=_colors("verdict", palette.inks)
    )
    counts = _ROWS.mark_text(align="right", x="width", dx=-6).encode(text="count:N")
    return _panel(palette, alt.Title("Verdict, times broken"), 180, badges, counts)


def _rates(palette: Palette) -> Any:
    axis = alt.Axis(format="%", values=[0, 0.5, 1], title=None, labelFlush=False)
    scale = alt.Scale(domain=[-0.06, 1.18], nice=False)
    rated = _ROWS.transform_filter("isValid(datum.rate)").encode(tooltip=_RULE_TIP)
    bars = rated.mark_bar(color=palette.violated, height=11, cornerRadiusEnd=2).encode(
        x=alt.X("rate:Q", axis=axis, scale=scale, stack=None), x2=alt.X2Datum(0)
    )
    intervals = rated.mark_rule(color=palette.ink, opacity=0.75).encode(x="low:Q", x2="high:Q")
    points = rated.mark_circle(color=palette.ink, size=22, opacity=1).encode(x="rate:Q")
    return _panel(palette, alt.Title(RATE_TITLE, dx=8), 190, bars, intervals, points)


def _heatmap(palette: Palette) -> Any:
    align = alt.ExprRef("datum.value ? 'center' : axis.first_align")
    axis = alt.Axis(title=None, labelAngle=0, labelAlign=align, labelExpr="axis.ticks[datum.value]")
    tiles = alt.Chart(alt.NamedData("tiles")).encode(
        x=alt.X("column:O", axis=axis, scale=alt.Scale(paddingInner=0.1, paddingOuter=0.1)), y=_Y
    )
    fills = _colors("status", palette.fills, _legend())
    marks = [
        tiles.transform_filter(alt.datum.status == str(status))
        .mark_rect(height=alt.RelativeBandSize(height), cornerRadius=2, aria=False)
        .encode(color=fills, opacity=alt.Opacity("strength:Q", scale=None))
        for status, height in CELL_HEIGHTS.items()
    ]
    numbered = tiles.properties(data=alt.NamedData("numbered"))
    numbers = numbered.mark_text(fontSize=11, aria=False).encode(text="violations:Q")
    outline = alt.expr("datum.row == picked_row && datum.column == picked_column ? 2 : 0")
    targets = tiles.mark_rect(
        fill="transparent",
        stroke=palette.ink,
        strokeWidth=outline,
        strokeJoin="round",
        height=_ROW - 2,
    ).encode(tooltip="summary:N", description="summary:N")
    title = alt.Title(alt.ExprRef("axis.title"))
    return _panel(palette, title, 340, *marks, numbers, targets)


def _legend() -> alt.Legend:
    def by_status(choices: Mapping[Verdict, str]) -> str:
        return f"{ {str(status): text for status, text in choices.items()} }[datum.value]"

    shapes = {status: f"M-1,{-h}H1V{h}H-1Z" for status, h in CELL_HEIGHTS.items()}
    return alt.Legend(
        title=None,
        orient="bottom",
        offset=6,
        labelExpr=by_status(LEGEND),
        symbolType=alt.ExprRef(by_status(shapes)),
        symbolSize=170,
        symbolStrokeWidth=0,
    )
