from typing import TYPE_CHECKING

import click

from grudgelab.cli import options, scar_options

if TYPE_CHECKING:
    from grudgelab.scars import ScarFile


@click.group(no_args_is_help=False)
def scars() -> None:
    """List, show and retire Scars."""


@scars.command("list")
@scar_options.folder
@options.no_color
@options.json_and_debug
def list_scars(folder: str, no_color: bool, as_json: bool) -> int:
    """Each Scar in a folder, and each file that cannot be read."""
    from grudgelab.reports.gate_terminal import GateReport
    from grudgelab.scars import load_scars

    files = load_scars(folder)
    if as_json:
        scar_options.emit_document("scars list", scars=list(map(_row, files)))
    else:
        GateReport(color=not no_color).listing(files)
    return 0


@scars.command()
@click.argument("name", metavar="ID|PATH")
@scar_options.folder
@options.no_color
@options.json_and_debug
def show(name: str, folder: str, no_color: bool, as_json: bool) -> int:
    """A Scar's predicate, proof and world."""
    from msgspec.structs import replace

    from grudgelab.gating import find_scar
    from grudgelab.reports.gate_terminal import GateReport
    from grudgelab.scars import ScarFile
    from grudgelab.scars.screening import screened_cassette
    from grudgelab.scars.values import copied

    path, scar = find_scar(name, folder)
    world = screened_cassette(scar.cassette)  # Grudge's files are not redacted.
    if as_json:
        shown = copied(replace(scar, cassette=world))
        scar_options.emit_document("scars show", **_row(ScarFile(path, scar)), scar=shown)
    else:
        GateReport(color=not no_color).scar(scar, world)
    return 0


@scars.command()
@click.argument("name", metavar="ID|PATH")
@click.option("--reason", default="No reason was given.", metavar="TEXT", help="Why it is retired.")
@click.option("--undo", is_flag=True, help="Put it back in the gate.")
@scar_options.folder
@options.json_and_debug
def retire(name: str, reason: str, undo: bool, folder: str, as_json: bool) -> int:
    """Take a Scar out of the gate. Its file and its proof stay."""
    from grudgelab import gating
    from grudgelab.scars import ScarFile

    path, scar = gating.restore(name, folder) if undo else gating.retire(name, reason, folder)
    if as_json:
        scar_options.emit_document("scars retire", **_row(ScarFile(path, scar)))
    else:
        options.emit(f"{'Restored' if undo else 'Retired'} {scar.id}.")
    return 0


def _row(file: "ScarFile") -> dict[str, object]:
    scar = file.scar
    return {
        "id": file.id,
        "path": str(file.path),
        "admitted": bool(scar and scar.admitted),
        "fingerprint": scar and scar.fingerprint,
        "predicate": scar and scar.predicate,
        "retired": bool(scar and scar.retirement),
        "problem": scar.unproven if scar else file.problem,
    }
