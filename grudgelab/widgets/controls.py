"""The explorer's filters and path choosers."""

from collections.abc import Callable
from datetime import UTC, datetime, time
from typing import Any

import ipywidgets

from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Verdict
from grudgelab.transcripts.registry import formats
from grudgelab.widgets.path_chooser import PathChooser

_WITHOUT_A_CONTROL = "claude_dir", "ledger", "cluster", "cast_db"


class Controls(ipywidgets.VBox):  # type: ignore[misc]
    """`on_request` is called when the audit must run again; `on_view`, when only its view does."""

    def __init__(
        self, request: Request, on_request: Callable[[], None], on_view: Callable[[], None]
    ) -> None:
        self._kept = {name: getattr(request, name) for name in _WITHOUT_A_CONTROL}
        self.since = _box("Since", "date, or 14d", _typed(request.since, time.min))
        self.until = _box("Until", "now", _typed(request.until, time.max))
        self.project = _box("Project", "name or path", request.project)
        self.rule = _box("Rule", "words or id", request.rule)
        agents = dict.fromkeys(filter(None, [*(f.agent for f in formats()), request.agent]))
        self.agent = _menu("Agent", {"all": "", **{name: name for name in agents}})
        self.agent.value = request.agent or ""
        self.verdict = _menu("Verdict", {"all": "", **{v.value: v.value for v in Verdict}})
        self.by = _menu("Columns", {"automatic": "", "by session": "session", "by week": "week"})
        self.choosing = ipywidgets.ToggleButton(description="Sources", icon="folder-open")
        self.new_check = ipywidgets.Button(description="New check", icon="plus")
        self.transcripts = PathChooser(
            "Transcripts", "blank: every agent's whole history", request.transcripts
        )
        self.rules = PathChooser("Rules", "blank: those that each session loaded", request.rules)
        self.run = ipywidgets.Button(description="Audit", button_style="primary")

        boxes = [self.since, self.until, self.project, self.rule, self.agent]
        menus = [self.verdict, self.by]
        for box in boxes:
            box.observe(lambda _: on_request(), "value")
        for menu in menus:
            menu.observe(lambda _: on_view(), "value")
        self.run.on_click(lambda _: on_request())
        filters = ipywidgets.Box([*boxes, *menus, self.choosing, self.new_check]).add_class(
            "gl-filters"
        )
        sources = ipywidgets.Box([self.transcripts, self.rules, self.run]).add_class("gl-sources")
        ipywidgets.dlink(
            (self.choosing, "value"), (sources.layout, "display"), lambda on: None if on else "none"
        )
        super().__init__([filters, sources])

    @property
    def arguments(self) -> dict[str, Any]:
        """For `grudgelab.audit`."""
        names = ("since", "until", "project", "rule", "agent")
        boxes = {name: getattr(self, name) for name in names}
        filters = {name: box.value.strip() or None for name, box in boxes.items()}
        paths = {"transcripts": self.transcripts.paths, "rules": self.rules.paths}
        return filters | paths | self._kept


def _box(label: str, placeholder: str, value: str | None) -> ipywidgets.Text:
    return ipywidgets.Text(
        value or "", description=label, placeholder=placeholder, continuous_update=False
    )


def _menu(label: str, options: dict[str, str]) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(description=label, options=list(options.items()))


def _typed(moment: datetime | None, implied: time) -> str | None:
    """As a plain date where that means the same."""
    if moment is None:
        return None
    moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment.date() if moment.time() == implied else moment).isoformat()
