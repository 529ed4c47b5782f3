"""HTML from templates. This is the one place where text is escaped for a page."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from grudgelab.charts.style import SIGNS
from grudgelab.reports import phrases
from grudgelab.wording import counted

ASSETS = Path(__file__).with_name("assets")


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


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
_TEMPLATES.filters.update(short_path=phrases.short_path, one_line=phrases.one_line)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)
