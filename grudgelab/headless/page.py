"""An executed notebook as one HTML file that asks the network for nothing."""

from nbconvert.exporters.html import HTMLExporter
from nbformat import NotebookNode

# nbconvert's page loads four scripts from CDNs. The policy holds every output to the same promise.
_TEMPLATE = """\
{%- extends "lab/index.html.j2" -%}
{%- block html_head_js -%}
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
{%- endblock html_head_js -%}
{%- block jupyter_widgets -%}{%- endblock jupyter_widgets -%}
{%- block html_head_js_mathjax -%}{%- endblock html_head_js_mathjax -%}
{%- block html_head_js_mermaidjs -%}{%- endblock html_head_js_mermaidjs -%}
{%- block html_head_css -%}
<style>main { max-width: 72rem; margin: auto }</style>
{%- endblock html_head_css -%}
"""


def as_page(notebook: NotebookNode) -> str:
    """The prose and the outputs, without the code."""
    exporter = HTMLExporter(  # type: ignore[no-untyped-call]
        raw_template=_TEMPLATE,
        exclude_input=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    page, _ = exporter.from_notebook_node(notebook)
    return page
