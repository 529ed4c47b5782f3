"""The shrink view: in a notebook, following a shrink as it runs, or exported for a talk."""

from grudgelab.widgets.shrink.exporting import export_shrink
from grudgelab.widgets.shrink.showing import show_shrink, watch_shrink
from grudgelab.widgets.shrink.view import ShrinkView

__all__ = ["ShrinkView", "export_shrink", "show_shrink", "watch_shrink"]
