"""A piece of rendered HTML whose buttons call Python."""

import threading
from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from grudgelab.widgets.markup import asset, render

TURN = threading.Condition()
"""Held to change a view, so that a click never meets one that finished work is redrawing."""


class Panel(anywidget.AnyWidget):
    """A click on `<button data-action="name" data-value="3">` calls the action `name` with 3.

    `data-text` gives a string instead, and `data-typed` whatever is in the panel's text area.
    Submitting `<form name="name">` gives the values of the panel's named inputs.
    """

    _esm = asset("panel.js")
    html = traitlets.Unicode().tag(sync=True)

    def __init__(self, **actions: Callable[[Any], None]) -> None:
        super().__init__()
        self._actions = actions
        self.on_msg(self._act)

    def show(self, template: str, **values: object) -> None:
        self.html = render(template, **values)

    def reveal(self) -> None:
        """Scroll the page to it, if it is out of sight."""
        self.send({"reveal": True})

    def _act(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        try:
            with TURN:
                self._actions[message["action"]](message["value"])
        finally:
            self.send({"done": message["action"]})
