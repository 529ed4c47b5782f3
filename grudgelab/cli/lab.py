import json
from pathlib import Path

import click

from grudgelab.cli import options


@click.command()
@click.option("--claude-dir", metavar="PATH", help="Default: $CLAUDE_CONFIG_DIR or ~/.claude.")
@click.option("--demo", is_flag=True, help="Open the synthetic history, even if you have your own.")
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to keep the notebook. Default: grudgelab's data folder.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8888 or the next free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.json_and_debug
def lab(
    claude_dir: str | None,
    demo: bool,
    folder: Path | None,
    port: int | None,
    no_browser: bool,
    as_json: bool,
) -> int:
    """Open JupyterLab on a starter notebook for your history, or else the demo's.

    Try: grudgelab lab --demo
    """
    from grudgelab.folders import data_folder
    from grudgelab.headless.starter import prepare_starter

    if demo and claude_dir:
        raise click.UsageError("Give --demo or --claude-dir, not both.")
    starter = prepare_starter(folder or data_folder() / "notebooks", claude_dir, demo)
    click.echo("\n".join(starter.messages), err=True)

    def announce(url: str) -> None:
        if as_json:
            found = {"demo": starter.demo, "notebook": str(starter.notebook), "url": url}
            options.emit(json.dumps({"command": "lab", **found}))
        else:
            options.emit(f"{url}\nThere, choose Run > Run All Cells. Ctrl-C stops the server.")

    from grudgelab.headless.serving import serve

    serve(starter.notebook, port, not no_browser, announce)
    return 0
