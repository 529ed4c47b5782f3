"""The form that turns a receipt into a Scar. The work is done in the background."""

import os
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import Receipt
from grudgelab.errors import GrudgelabError, InputError
from grudgelab.events.redaction import scrub
from grudgelab.widgets.panel import Panel

if TYPE_CHECKING:
    from grudgelab.reproducing import Reproduction
    from grudgelab.widgets.shrink.view import ShrinkView


class ScarMaker(ipywidgets.VBox):  # type: ignore[misc]
    """`result` is the latest reproduction, and `worker` the thread that is making or made it."""

    def __init__(self) -> None:
        self.result: Reproduction | None = None
        self.worker: threading.Thread | None = None
        self._start: Callable[..., Reproduction] | None = None
        self.go: Callable[[str], None] | None = None
        """In the lab, it opens another tab."""
        self.in_demo = False
        self._collected: Reproduction | None = None
        self._receipt: Receipt | None = None
        self._view: ShrinkView | None = None
        self.is_running, self._stopping = False, threading.Event()
        self.model = field("Model", "ollama:qwen3 or llamacpp:NAME,url=URL")
        self.fixed = field("Fix", "Optional: rules=NEW.md, or another model")
        self.folder = field("Folder", "scars")
        fields = ipywidgets.Box([self.model, self.fixed, self.folder]).add_class("gl-fields")
        self.heading = Panel()
        self.state = Panel(
            start=self._begin,
            stop=self._stop,
            close=self._close,
            go=lambda tab: self.go and self.go(tab),
        )
        self._stage = ipywidgets.VBox()
        super().__init__([self.heading, fields, self.state, self._stage])
        self.add_class("gl-scar-maker")
        self.layout.display = "none"

    def offer(self, audit: Audit, receipt: Receipt) -> None:
        self._offer(partial(audit.reproduce, receipt), receipt.excerpt, receipt.line)
        self._receipt = receipt

    def follow(self, audit: Audit) -> None:
        """The form closes once its receipt has left the audit, unless it is at work."""
        if self._receipt and self._receipt not in audit.all_receipts:
            self._close(None)

    def collect(self) -> "Reproduction | None":
        """The latest result, the first time that it is asked for."""
        is_new, self._collected = self.result is not self._collected, self.result
        return self.result if is_new else None

    def _offer(self, start: Callable[..., "Reproduction"], excerpt: str, line: int) -> None:
        if self.is_running:
            raise InputError("A Scar is being made below. Wait for it, or stop it.")
        self._start = start
        self.heading.show("scar_heading", excerpt=excerpt, line=line)
        self._clear()
        self._show()
        self.layout.display = None
        self.model.focus()
        self.state.reveal()

    def _begin(self, _value: object) -> None:
        if self.is_running or self._start is None:
            return
        if not (model := self.model.value.strip()):
            self._show(error="Name a model, such as ollama:qwen3.")
            return
        # Made absolute now, since the notebook may change folder while this runs.
        out = os.path.abspath(os.path.expanduser(self.folder.value.strip() or "scars"))
        options = {"model": model, "fixed": self.fixed.value.strip() or None, "out": out}
        self._clear()
        self._stopping.clear()
        self.is_running = True
        self._show(progress="Reading the session…")
        self.worker = threading.Thread(target=self._work, args=(self._start, options), daemon=True)
        self.worker.start()

    def _work(self, start: Callable[..., "Reproduction"], options: dict[str, Any]) -> None:
        try:
            self.result = start(on_progress=self._follow, **options)
            self._draw_shrink(self.result)
            error = self.result.problem
        except GrudgelabError as refused:
            error = str(refused)
        except Exception as fault:  # Nothing else would show it, in a thread.
            error = scrub(f"grudgelab failed: {fault!r}")
        self.is_running = False
        self._show(error=error)

    def _follow(self, so_far: "Reproduction") -> None:
        if self._stopping.is_set():
            raise KeyboardInterrupt
        self._show(progress=so_far.progress)
        self._draw_shrink(so_far)

    def _draw_shrink(self, so_far: "Reproduction") -> None:
        from grudgelab.widgets.shrink.view import ShrinkView

        if so_far.shrink is None:
            self._view, self._stage.children = None, ()
        elif self._view:
            self._view.follow(so_far.shrink)
        elif so_far.shrink.evidence:  # There is nothing to draw before the fault has shown.
            self._view = ShrinkView(so_far.shrink)
            self._stage.children = (self._view,)

    def _stop(self, _value: object) -> None:
        if self.is_running:
            self._stopping.set()
            self._show(progress="Stopping after this run…")

    def _close(self, _value: object) -> None:
        if not self.is_running:
            self.layout.display = "none"

    def _clear(self) -> None:
        self.result, self._view, self._stage.children = None, None, ()

    def _show(self, progress: str | None = None, error: str | None = None) -> None:
        for box in (self.model, self.fixed, self.folder):
            box.disabled = progress is not None
        where = {"in_lab": bool(self.go), "in_demo": self.in_demo}
        self.state.show("scar_state", progress=progress, error=error, result=self.result, **where)


def field(name: str, hint: str) -> ipywidgets.Text:
    return ipywidgets.Text(description=name, placeholder=hint, style={"description_width": "auto"})
