"""The workbench: a row of tabs, each of which opens at what was chosen in the others."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import ipywidgets

from grudgelab.adherence.audit import Audit
from grudgelab.errors import InputError
from grudgelab.widgets.display import show_audit
from grudgelab.widgets.lab.bench import Bench
from grudgelab.widgets.lab.hand import Hand
from grudgelab.widgets.lab.history import Course, Receipts, Transcripts
from grudgelab.widgets.markup import asset
from grudgelab.widgets.panel import TURN, Panel


def _later(module: str, name: str) -> Callable[[Hand], Bench]:
    """The first tab need not wait for the others' engines to be imported."""
    return lambda hand: getattr(import_module(f"{__package__}.{module}"), name)(hand)


_FIRST = "receipts"
_OTHERS: dict[str, Callable[[Hand], Bench]] = {
    "transcripts": Transcripts,
    "trends": Course,
    "scars": _later("scars", "Scars"),
    "ablation": _later("ablation", "Experiment"),
    "hook": _later("hook", "Hook"),
}
TABS = (_FIRST, *_OTHERS)


class _Tabs(Panel):
    _css = asset("lab.css")


class Lab(ipywidgets.VBox):  # type: ignore[misc]
    """`tab` is the name of the open tab, `view` its view, and `selection` what is chosen there."""

    def __init__(self, hand: Hand, note: Callable[[Audit], str] = lambda _: "") -> None:
        self.tab, self._hand, self._note = _FIRST, hand, note
        self.tabs = _Tabs(go=lambda index: self.go(TABS[index % len(TABS)]))
        self._receipts = Receipts(hand, self._follow_link)
        self.benches: dict[str, Bench] = {_FIRST: self._receipts}
        super().__init__([self.tabs, self._receipts])
        self.add_class("gl-view").add_class("gl-explorer").add_class("gl-lab")
        self._enter(_FIRST)
        # The note may not be true of a new audit.
        self._receipts.view.summary.observe(lambda _: self._draw_tabs(), "html")

    @property
    def audit(self) -> Audit:
        """The one on show, after any filters and corrections."""
        return self._receipts.view.audit

    @property
    def view(self) -> Any:
        self.benches[self.tab].work.wait()
        return self.benches[self.tab].view

    @property
    def selection(self) -> Any:
        return self.benches[self.tab].selection

    def go(self, tab: str) -> None:
        """Open "receipts", "transcripts", "trends", "scars", "ablation" or "hook"."""
        if tab not in TABS:
            raise InputError(f"tab: {tab!r} is not one of {', '.join(TABS)}.")
        with TURN:
            self._leave(self.benches[self.tab])
            self._enter(tab)

    def _follow_link(self, tab: str) -> None:
        """The link may be far down a tall tab, below where the next one ends."""
        self.go(tab)
        self.tabs.reveal()

    def _leave(self, bench: Bench) -> None:
        bench.leave()
        if bench.maker:
            self._hand.take_fields(bench.maker)
        # An audit or a Scar may have been finished while another tab was open.
        self._hand.take_audit(self._receipts.view.audit_on_show)
        for maker in filter(None, (each.maker for each in self.benches.values())):
            if (made := maker.collect()) and made.path:
                self._hand.take_scar(made.path, made.predicate)

    def _enter(self, tab: str) -> None:
        if tab not in self.benches:
            self.benches[tab] = _OTHERS[tab](self._hand)
            self.children = (self.tabs, *self.benches.values())
        self.tab, opened = tab, self.benches[tab]
        for bench in self.benches.values():
            bench.layout.display = None if bench is opened else "none"
        self._draw_tabs()
        opened.work.status.html = ""
        opened.work.status.guard(opened.enter)()
        if opened.maker:
            opened.maker.go = self._follow_link
            self._hand.fill(opened.maker)

    def _draw_tabs(self) -> None:
        hint, note = self.benches[self.tab].hint, self._note(self._receipts.view.audit_on_show)
        self.tabs.show("lab/tabs", tabs=TABS, tab=self.tab, hint=hint, note=note)

    def __repr__(self) -> str:
        return f"Lab: {self._receipts.view.audit_on_show.headline}"

    def _ipython_display_(self) -> None:
        show_audit(self.audit, lambda: self)
