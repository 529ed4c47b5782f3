from typing import TYPE_CHECKING

import click

from grudgelab.cli import options, scar_options

if TYPE_CHECKING:
    from pathlib import Path

    from grudgelab.gating.listing import Listed
    from grudgelab.scars import Scar

_one_scar = options.together(
    click.argument("name", metavar="ID|PATH"), scar_options.folder, options.json_and_debug
)


@click.group(no_args_is_help=False)
def scars() -> None:
    """Keep Scars: list, show, quarantine and retire them, or have a predicate suggested."""


@scars.command("list")
@scar_options.folder
@options.no_color
@options.json_and_debug
def list_scars(folder: str, no_color: bool, as_json: bool) -> int:
    """Each Scar in a folder, whether it is flaky or a duplicate, and each unreadable file."""
    from grudgelab import gating
    from grudgelab.reports.gate_terminal import GateReport

    listing = gating.list_scars(folder)
    if as_json:
        rows = [listed.fields() for listed in listing.scars]
        options.emit_document("scars list", scars=rows, notes=listing.notes)
    else:
        GateReport(color=not no_color).listing(listing)
    return 0


@scars.command()
@_one_scar
@options.no_color
def show(name: str, folder: str, no_color: bool, as_json: bool) -> int:
    """A Scar's predicate, proof and world."""
    from msgspec.structs import replace

    from grudgelab.gating import find_scar
    from grudgelab.reports.gate_terminal import GateReport
    from grudgelab.scars.screening import screened_cassette
    from grudgelab.scars.values import copied

    path, scar = find_scar(name, folder)
    listed = _listed(path, scar)
    world = screened_cassette(scar.cassette)  # Grudge's files are not redacted.
    if as_json:
        shown = copied(replace(scar, cassette=world))
        options.emit_document("scars show", **listed.fields(), scar=shown)
    else:
        GateReport(color=not no_color).scar(scar, world, listed)
    return 0


@scars.command()
@_one_scar
@options.no_color
def history(name: str, folder: str, no_color: bool, as_json: bool) -> int:
    """How a Scar did at earlier gates on this machine."""
    from grudgelab.gating import find_scar
    from grudgelab.reports.gate_terminal import GateReport

    listed = _listed(*find_scar(name, folder))
    if as_json:
        options.emit_document("scars history", **listed.fields(), history=listed.history.gates)
    else:
        GateReport(color=not no_color).history(listed)
    return 0


@scars.command()
@_one_scar
@click.option("--reason", default="", metavar="TEXT", help="Why. Every report quotes it.")
@click.option("--undo", is_flag=True, help="Let it fail the gate again.")
def quarantine(name: str, reason: str, undo: bool, folder: str, as_json: bool) -> int:
    """Keep replaying and reporting a Scar, but do not let it fail the gate."""
    from grudgelab import gating

    marked = gating.release(name, folder) if undo else gating.quarantine(name, reason, folder)
    return _tell("quarantine", "Released" if undo else "Quarantined", *marked, as_json)


@scars.command()
@_one_scar
@click.option("--reason", default="No reason was given.", metavar="TEXT", help="Why it is retired.")
@click.option("--undo", is_flag=True, help="Put it back in the gate.")
def retire(name: str, reason: str, undo: bool, folder: str, as_json: bool) -> int:
    """Take a Scar out of the gate. Its file and its proof stay."""
    from grudgelab import gating

    marked = gating.restore(name, folder) if undo else gating.retire(name, reason, folder)
    return _tell("retire", "Restored" if undo else "Retired", *marked, as_json)


@scars.command()
@_one_scar
@click.argument("globs", nargs=-1, metavar="GLOB...")
@click.option("--undo", is_flag=True, help="Let it depend on every file again.")
def depends(name: str, globs: tuple[str, ...], undo: bool, folder: str, as_json: bool) -> int:
    """Say which files a Scar depends on, for `grudgelab run --changed`.

    Try: grudgelab scars depends leak "mail/**" prompts/inbox.md
    """
    from grudgelab.gating import set_dependencies

    if bool(globs) == undo:
        raise click.UsageError("Give either globs or --undo.")
    done = f"{'Cleared' if undo else 'Set'} the dependencies of"
    return _tell("depends", done, *set_dependencies(name, globs, folder), as_json)


@scars.command()
@click.argument("bad", metavar="BAD.jsonl")
@click.argument("good", nargs=-1, required=True, metavar="GOOD.jsonl...")
@options.json_and_debug
def suggest(bad: str, good: tuple[str, ...], as_json: bool) -> int:
    """Predicates that a bad trace breaks and good ones keep. Exits 1 if there is none."""
    from grudgelab.gating import suggest_predicate
    from grudgelab.reports.phrases import printable

    found = suggest_predicate(bad, good)
    options.emit(found.to_json() if as_json else printable(repr(found)))
    return 0 if found else 1


def _tell(command: str, done: str, path: "Path", scar: "Scar", as_json: bool) -> int:
    if as_json:
        options.emit_document(f"scars {command}", **_listed(path, scar).fields())
    else:
        options.emit(f"{done} {scar.id}.")
    return 0


def _listed(path: "Path", scar: "Scar") -> "Listed":
    """Among its neighbours, which may duplicate it."""
    from grudgelab.gating.listing import listing_of
    from grudgelab.scars import ScarFile, load_scars

    others = [file for file in load_scars(path.parent) if file.path != path]
    listing = listing_of([ScarFile(path, scar), *others])
    for note in listing.notes:
        options.complain(note)
    return listing.scars[0]
