from typing import Any

import click

from grudgelab.cli.audit import report, report_options
from grudgelab.cli.judge_options import take_judge


@click.command()
@report_options
def demo(**how: Any) -> int:
    """Audit a bundled synthetic history. Nothing of yours is read."""
    from grudgelab.adherence.auditing import audit
    from grudgelab.demo import demo_history

    judge = take_judge(how)
    history = demo_history()
    code = report(audit(history.transcripts, history.rules), judge, **how)
    hint = "This history is synthetic. Next: `grudgelab` for your own, `grudgelab lab` for charts."
    click.echo(hint, err=True)
    return code
