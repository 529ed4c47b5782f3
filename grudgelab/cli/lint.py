from typing import Any

import click

from grudgelab.cli import options


@click.command()
@click.argument("path", required=False)
@click.option("--project-dir", metavar="PATH", help="The project. PATH is then Claude's folder.")
@click.option("--rules", multiple=True, metavar="PATH", help="Lint only these; repeatable.")
@options.claude_dir
@click.option("--base-dir", metavar="PATH", help="Where relative paths start. Default: project.")
@click.option("--ignore", multiple=True, metavar="CHECK", help="Such as token_rent; repeatable.")
@click.option("--max-warnings", type=click.IntRange(0), help="Exit 1 if there are more.")
@options.no_color
@options.json_and_debug
def lint(
    path: str | None,
    project_dir: str | None,
    rules: tuple[str, ...],
    claude_dir: str | None,
    max_warnings: int | None,
    no_color: bool,
    as_json: bool,
    **how: Any,
) -> int:
    """Find stale paths, conflicts, duplicates and rules that never load.

    PATH is a project, one rule file, or Claude Code's folder. Default: the current folder.

    Try: grudgelab lint --max-warnings 0
    """
    from grudgelab.rules import linting

    if project_dir is not None:
        if path and claude_dir:
            raise click.UsageError("With --project-dir, give PATH or --claude-dir, not both.")
        path, claude_dir = project_dir, path or claude_dir
    result = linting.lint(path, rules or None, claude_dir=claude_dir, **how)
    if as_json:
        options.emit(result.to_json(max_warnings))
    else:
        from grudgelab.reports.lint import LintReport

        LintReport(color=not no_color).lint(result)
    if result.problem:
        options.complain(result.problem)
        return options.BAD_INPUT
    if max_warnings is None or result.passes(max_warnings):
        return 0
    options.complain(f"Warnings: {result.warnings:,}, over the limit of {max_warnings:,}.")
    return 1
