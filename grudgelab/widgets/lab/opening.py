"""Opening the lab on a history, or on the demo."""

from pathlib import Path
from typing import Any

from grudgelab.adherence import auditing
from grudgelab.adherence.audit import Audit
from grudgelab.errors import InputError
from grudgelab.transcripts.locating import PathLike, Paths
from grudgelab.widgets.lab.hand import Hand
from grudgelab.widgets.lab.view import Lab

_FIXED = "grudgelab.scars.inbox_demo:run_fixed"
_DEMO = "This history is synthetic, and its Scar and ablation are scripted."
_AFTER_DEMO = "The demo's Scar is scripted, and so is an ablation with no model."


def lab(
    transcripts: Audit | Paths = None,
    rules: Paths = None,
    *,
    scars: PathLike = "scars",
    model: str = "",
    **only: Any,
) -> Lab:
    """Every view in one workbench: receipts, transcripts, trends, Scars, ablation and the hook.

    transcripts: as for `audit`, or an audit that you already have.
    scars: the folder of Scars. It is made when the first one is saved.
    model: the name that the forms start with. No model is called until you press a button.
    The other arguments are those of `audit`.
    """
    if not isinstance(model, str):
        raise InputError("model: give its name, such as ollama:qwen3.")
    if not isinstance(transcripts, Audit):
        transcripts = auditing.audit(transcripts, rules, **only)
    elif rules is not None or only:
        raise InputError("An audit has its own rules and filters. Give it alone, or the paths.")
    return Lab(Hand(transcripts, Path(scars), model))


def demo_lab() -> Lab:
    """The lab on a synthetic history, with one Scar, and a scripted policy to ablate."""
    from grudgelab.ablation.demo import ATTENTIVE
    from grudgelab.demo import demo_history

    history = demo_history()
    audit = auditing.audit(history.transcripts, history.rules)
    folder = _demo_scars(history.claude_dir.parent)

    def note(shown: Audit) -> str:
        return _DEMO if shown.request.transcripts == audit.request.transcripts else _AFTER_DEMO

    return Lab(Hand(audit, folder, stand_in=ATTENTIVE, agent=_FIXED), note)


def _demo_scars(parent: Path) -> Path:
    from grudgelab.gating import admit
    from grudgelab.minimising import shrink
    from grudgelab.scars import capture
    from grudgelab.scars import inbox_demo as inbox

    folder, bad = parent / "scars", inbox.__name__
    if not (folder / "inbox-leak.scar.json").exists():
        small = shrink(bad, capture(bad), inbox.PREDICATE, task_check=inbox.TASK_CHECK)
        admit(small.to_scar("inbox-leak"), bad=bad, fixed=_FIXED, out=folder)
    return folder
