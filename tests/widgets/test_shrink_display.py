import nbformat
from nbclient import NotebookClient

CELL = """import grudgelab as gl
from grudgelab.scars import inbox_demo as inbox
gl.shrink(inbox.run_agent, gl.capture(inbox.run_agent), "never flow read_file to send_http")"""


def test_a_shrink_at_the_end_of_a_cell_shows_its_view():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    NotebookClient(notebook).execute()
    shown = [output.data for output in notebook.cells[0].outputs if "data" in output]
    assert any("From 23 entries to 4" in each.get("text/html", "") for each in shown)
