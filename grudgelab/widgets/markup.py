"""HTML from templates. This is the one place where text is escaped for a page."""

import os
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from grudgelab.charts.style import SIGNS
from grudgelab.reports import phrases
from grudgelab.wording import counted

ASSETS = Path(__file__).with_name("assets")


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def short_path(text: str | Path) -> str:
    """A path, or a message with paths in it, without the working or the home folder."""
    text = str(text)
    for folder, short in ((os.getcwd(), ""), (os.path.expanduser("~"), f"~{os.sep}")):
        text = f" {text}".replace(f" {folder}{os.sep}", f" {short}")[1:]
    return text


def _printable(value: object) -> object:
    return phrases.printable(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(phrases=phrases, counted=counted, signs=SIGNS)
_TEMPLATES.filters.update(short_path=short_path, one_line=phrases.one_line)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)
