import click

from grudgelab.cli import options, scar_options


@click.command()
@scar_options.folder
@click.option("--out", default=".grudge/compiled.json", show_default=True, metavar="FILE.json")
@options.json_and_debug
def compile(folder: str, out: str, as_json: bool) -> int:
    """Write the Scars' predicates as the rule file of Grudge's Guard.

    Writes nothing if one is unreadable, not admitted, or beyond what that file can express.
    """
    from grudgelab.gating.exporting import GUARD_VERSION, export_rules
    from grudgelab.headless.destinations import destination
    from grudgelab.reports.phrases import one_line
    from grudgelab.wording import counted

    rules, retired = export_rules(folder, destination("--out", out, ".json"))
    if as_json:
        counts = {"rules": rules, "retired": retired, "version": GUARD_VERSION}
        options.emit_document("compile", scars=folder, out=out, **counts)
    else:
        left_out = f" Left out {counted(retired, 'retired Scar')}." if retired else ""
        options.emit(one_line(f"Wrote {counted(rules, 'rule')} to {out}.{left_out}"))
    return 0
