"""What the cells of every parameterised notebook need."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from IPython.display import publish_display_data

from grudgelab.errors import GrudgelabError
from grudgelab.headless.parameters import Model, accept
from grudgelab.headless.verdict import VERDICT_KEY, GateFailedError, RefusedError

_INJECTED_CELL = "# Parameters\n"
_PAPERMILL_OWN = {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except GrudgelabError as error:
        raise RefusedError(str(error)) from error


@without_traceback()
def parameters_in(namespace: Mapping[str, Any], model: type[Model]) -> Model:
    """Takes the notebook's `globals()`, and refuses any name that papermill added to them."""
    names = [*model.model_fields, *_injected_names(namespace["In"])]
    return accept({name: namespace.get(name) for name in names}, model)


def _injected_names(cells_run: Iterable[str]) -> list[str]:
    """papermill only warns of a misspelt name, which would leave a threshold unset."""
    injected = [ast.parse(cell) for cell in cells_run if cell.startswith(_INJECTED_CELL)]
    names = [node for cell in injected for node in ast.walk(cell) if isinstance(node, ast.Name)]
    return [n.id for n in names if isinstance(n.ctx, ast.Store) and n.id not in _PAPERMILL_OWN]


def announce(verdict: Mapping[str, Any]) -> None:
    """Show its `summary`; only then raise, if its `gate` failed."""
    publish_display_data({"text/plain": verdict["summary"]}, {VERDICT_KEY: verdict})  # type: ignore[no-untyped-call]
    if not verdict["gate"]["passed"]:
        raise GateFailedError(" ".join(verdict["gate"]["reasons"]))
