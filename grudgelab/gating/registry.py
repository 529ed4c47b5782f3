"""A folder of Scars: finding one, and taking it out of the gate."""

from pathlib import Path

from msgspec.structs import replace

from grudgelab.errors import InputError
from grudgelab.scars import Retirement, Scar, load_scar, load_scars, save_scar
from grudgelab.scars.reading import FilePath
from grudgelab.scars.scar import now

DEFAULT_FOLDER = "scars"


def find_scar(name: FilePath, folder: FilePath = DEFAULT_FOLDER) -> tuple[Path, Scar]:
    """By the path of its file, or by its id in the folder."""
    path = Path(name).expanduser()
    if path.suffix == ".json" or len(path.parts) > 1:
        return path, load_scar(path)
    files = [file for file in load_scars(folder) if file.id == str(name)]
    if not files:
        raise InputError(f"{folder}: has no Scar with the id {str(name)!r}.")
    if len(files) > 1:
        paths = ", ".join(str(file.path) for file in files)
        raise InputError(f"Several files have the id {str(name)!r}. Name one of: {paths}.")
    if files[0].scar is None:
        raise InputError(files[0].problem)
    return files[0].path, files[0].scar


def retire(name: FilePath, reason: str, folder: FilePath = DEFAULT_FOLDER) -> tuple[Path, Scar]:
    """The gate then skips it and says so. The file and its proof stay."""
    if not reason.strip():
        raise InputError("Say why the Scar is retired.")
    return _marked(name, folder, Retirement(reason.strip(), now()))


def restore(name: FilePath, folder: FilePath = DEFAULT_FOLDER) -> tuple[Path, Scar]:
    return _marked(name, folder, None)


def _marked(name: FilePath, folder: FilePath, retirement: Retirement | None) -> tuple[Path, Scar]:
    path, scar = find_scar(name, folder)
    if scar.retirement != retirement:
        scar = replace(scar, retirement=retirement)
        save_scar(scar, path)
    return path, scar


def standing_of(scar: Scar | None) -> str:
    if scar is None:
        return "unreadable"
    return "retired" if scar.retirement else "admitted" if scar.admitted else "not admitted"
