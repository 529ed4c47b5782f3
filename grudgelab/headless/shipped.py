"""Where the notebooks that come with grudgelab are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped_notebook(name: str) -> Path:
    # A wheel holds them inside the package. A checkout, installed editable, has them beside it.
    home = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent
    return home / "notebooks" / f"{name}.ipynb"
