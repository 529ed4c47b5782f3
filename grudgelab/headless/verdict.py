"""How a notebook tells the command that runs it how the run ended."""

VERDICT_KEY = "grudgelab_verdict"
"""In the metadata of the gate's output. A verdict kept there cannot be an earlier run's."""


class _PlainError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


class RefusedError(_PlainError):
    """A parameter or an input cannot be used."""


class GateFailedError(_PlainError):
    """A threshold is broken, or nothing was checked."""
