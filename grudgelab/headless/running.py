"""Running a shipped notebook with papermill."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grudgelab.errors import GrudgelabError, InputError
from grudgelab.headless.destinations import destination, discard
from grudgelab.headless.parameters import PARAMETERS, accept
from grudgelab.headless.shipped import shipped_notebook
from grudgelab.headless.verdict import VERDICT_KEY, GateFailedError, RefusedError
from grudgelab.saving import save

if TYPE_CHECKING:
    from nbformat import NotebookNode
    from papermill import PapermillExecutionError


def run_notebook(
    name: str, values: Mapping[str, Any], out: str, html: str | None
) -> dict[str, Any]:
    """Write the executed notebook, also if its gate fails, and give the gate's verdict."""
    parameters = accept(values, PARAMETERS[name])
    source = shipped_notebook(name)
    notebook_file = destination("--out", out, ".ipynb")
    page_file = None if html is None else destination("--html", html, ".html")
    if notebook_file.resolve() == source:
        raise InputError(f"--out={out!r}: that is the notebook to be run. Choose another name.")
    for earlier in filter(None, (notebook_file, page_file)):
        discard(earlier)

    # papermill, nbformat and nbconvert take seconds to import, so a refusal does not wait for them.
    import nbformat

    notebook, failure = _execute(source, parameters.given)
    notebook.metadata.papermill.update(input_path=source.name, output_path=out)
    save(notebook_file, nbformat.writes(notebook) + "\n")  # type: ignore[no-untyped-call]
    if page_file:
        from grudgelab.headless.page import as_page

        save(page_file, as_page(notebook))
    if failure and failure.ename == RefusedError.__name__:
        raise InputError(failure.evalue)
    if failure and failure.ename != GateFailedError.__name__:
        cause = f"{failure.ename}: {failure.evalue}"
        raise GrudgelabError(
            f"The notebook crashed ({cause}). {out} has the traceback."
        ) from failure
    written = {output: getattr(parameters, output) for output in parameters.outputs}
    return _verdict(notebook) | {"out": out, "html": html} | written


def _execute(
    source: Path, parameters: dict[str, Any]
) -> "tuple[NotebookNode, PapermillExecutionError | None]":
    import papermill
    from papermill.execute import remove_error_markers
    from papermill.iorw import load_notebook_node

    from grudgelab.headless.kernels import UnattendedKernel

    failure = None
    with tempfile.TemporaryDirectory() as folder:
        draft = str(Path(folder, source.name))
        try:
            papermill.execute_notebook(
                # papermill takes its paths as format strings.
                str(source).replace("{", "{{").replace("}", "}}"),
                draft,
                parameters,
                progress_bar=False,
                request_save_on_cell_execute=False,
                store_widget_state=False,
                kernel_manager_class=UnattendedKernel,
            )
        except papermill.PapermillExecutionError as error:
            failure = error
        # papermill's red banner would announce an ordinary failed gate as an exception.
        return remove_error_markers(load_notebook_node(draft)), failure


def _verdict(notebook: "NotebookNode") -> dict[str, Any]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    (verdict,) = (o.metadata[VERDICT_KEY] for o in outputs if VERDICT_KEY in o.get("metadata", ()))
    return dict(verdict)
