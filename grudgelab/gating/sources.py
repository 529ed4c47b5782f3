"""What a gate is given: Scars, their files and their folders."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from grudgelab.errors import InputError
from grudgelab.gating.gate import ScarResult, Standing
from grudgelab.scars import Scar, load_scars
from grudgelab.scars.files import SCAR_SUFFIX
from grudgelab.scars.reading import FilePath
from grudgelab.wording import counted

Value = TypeVar("Value")


def one_or_many(given: object, kind: type[Value]) -> list[Value | FilePath]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    items: list[Any] = list(several)
    for item in items:
        if not isinstance(item, kind | str | os.PathLike):
            found = type(item).__name__
            raise InputError(f"Expected a {kind.__name__} or a path, but got a {found}.")
    return items


def gathered(places: Sequence[Scar | FilePath]) -> Iterator[ScarResult]:
    """Each is unusable until it has been replayed, and has a reason if it will not be."""
    for place in places:
        if isinstance(place, Scar):
            yield _untried(place, None)
            continue
        files = load_scars(place)
        if not files and len(places) > 1:  # The others would pass in its stead.
            why = f"{place}: has no *{SCAR_SUFFIX}."
            yield ScarResult(str(place), Standing.UNUSABLE, Path(place), None, (why,))
        for file in files:
            if file.scar:
                yield _untried(file.scar, file.path)
            else:
                yield ScarResult(file.id, Standing.UNUSABLE, file.path, None, (str(file.problem),))


def passed_over(places: Sequence[Scar | FilePath]) -> Iterator[str]:
    for place in places:
        if isinstance(place, Scar):
            continue
        folder = Path(place).expanduser()
        if deeper := list(folder.glob(f"*/*{SCAR_SUFFIX}")):
            yield f"Not run: {counted(len(deeper), 'Scar')} in the subfolders of {place}."
        if others := [f for f in folder.glob("*.json") if not f.name.endswith(SCAR_SUFFIX)]:
            files = counted(len(others), "JSON file")
            yield f"Not run: {files} in {place} not named *{SCAR_SUFFIX}."


def _untried(scar: Scar, path: Path | None) -> ScarResult:
    if scar.retirement:
        return ScarResult(scar.id, Standing.RETIRED, path, scar, (scar.retirement.reason,))
    return ScarResult(scar.id, Standing.UNUSABLE, path, scar, tuple(filter(None, [scar.unproven])))
