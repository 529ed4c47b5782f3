"""The files that a run writes."""

import os
from pathlib import Path

from grudgelab.errors import InputError


def destination(name: str, given: object, suffix: str) -> Path:
    """Insisting on the suffix keeps a slip from replacing a rules file or a transcript."""
    if not str(given).lower().endswith(suffix):
        raise InputError(f"{name}={given!r}: should be one file name that ends in {suffix}.")
    if suffix == ".json" and str(given).lower().endswith((".scar.json", ".cassette.json")):
        raise InputError(f"{name}={given!r}: is named like a Scar or a cassette, not a report.")
    path = Path(str(given)).expanduser()
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"{name}={given!r}: exists, and is not a file.")
    return path


def discard(path: Path) -> None:
    """Remove an earlier run's file, so that it cannot pass for this run's."""
    try:
        path.resolve().unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be replaced: {error.strerror}.") from error
