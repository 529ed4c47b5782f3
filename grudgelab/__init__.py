"""See which of your rules a coding agent breaks, with receipts. Start with `audit()`."""

__version__ = "0.3.1"

# Each name is imported on first use, and `typing` not at all, to keep `import grudgelab` cheap.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from grudgelab.ablation import (
        Ablation,
        ScriptedPolicy,
        ablate,
        bisect_edit,
        bisect_rules,
        check_drift,
        demo_ablation,
        demo_drift,
        estimate_effect,
        load_ablation,
        load_baseline,
        record_baseline,
        run_suite,
    )
    from grudgelab.adherence.advising import Advice, advise
    from grudgelab.adherence.audit import Audit
    from grudgelab.adherence.auditing import audit
    from grudgelab.adherence.checking import check
    from grudgelab.adherence.drafting import draft
    from grudgelab.adherence.judging import judge
    from grudgelab.adherence.ledger.forgetting import forget
    from grudgelab.adherence.ledger.loading import load_ledger
    from grudgelab.adherence.ledger.result import Ledger
    from grudgelab.adherence.ledger.sharing import merge_ledgers, share_ledger
    from grudgelab.adherence.listing import read_rules
    from grudgelab.adherence.trends.result import Trends
    from grudgelab.adherence.trends.running import trends
    from grudgelab.charts.shrink import shrink_figure
    from grudgelab.demo import demo_history
    from grudgelab.errors import GrudgelabError, InputError, NotReproducedError, PredicateError
    from grudgelab.gating import Gate, admit, list_scars, run_gate, suggest_predicate
    from grudgelab.guard import convert
    from grudgelab.minimising import Shrink, shrink
    from grudgelab.models import connect
    from grudgelab.policies import policy
    from grudgelab.probing import fuzz, locate
    from grudgelab.reproducing import reproduce
    from grudgelab.rules.linting import Lint, lint
    from grudgelab.scars import (
        Cassette,
        Scar,
        capture,
        load_cassette,
        load_scar,
        load_scars,
        load_trace,
        replay,
        save_scar,
    )
    from grudgelab.shrinking import shrink_items
    from grudgelab.transcripts.history import History, load_history
    from grudgelab.widgets.browsing.view import browse_transcripts
    from grudgelab.widgets.lab import demo_lab, lab
    from grudgelab.widgets.scar_browser import browse_scars
    from grudgelab.widgets.shrink import export_shrink, show_shrink, watch_shrink

_MODULES = {
    "Ablation": "ablation",
    "Advice": "adherence.advising",
    "Audit": "adherence.audit",
    "Cassette": "scars",
    "Gate": "gating",
    "GrudgelabError": "errors",
    "History": "transcripts.history",
    "InputError": "errors",
    "Ledger": "adherence.ledger.result",
    "Lint": "rules.linting",
    "NotReproducedError": "errors",
    "PredicateError": "errors",
    "Scar": "scars",
    "ScriptedPolicy": "ablation",
    "Shrink": "minimising",
    "Trends": "adherence.trends.result",
    "ablate": "ablation",
    "admit": "gating",
    "advise": "adherence.advising",
    "audit": "adherence.auditing",
    "bisect_edit": "ablation",
    "bisect_rules": "ablation",
    "browse_scars": "widgets.scar_browser",
    "browse_transcripts": "widgets.browsing.view",
    "capture": "scars",
    "check": "adherence.checking",
    "check_drift": "ablation",
    "connect": "models",
    "convert": "guard",
    "demo_ablation": "ablation",
    "demo_drift": "ablation",
    "demo_history": "demo",
    "demo_lab": "widgets.lab",
    "draft": "adherence.drafting",
    "estimate_effect": "ablation",
    "export_shrink": "widgets.shrink",
    "forget": "adherence.ledger.forgetting",
    "fuzz": "probing",
    "judge": "adherence.judging",
    "lab": "widgets.lab",
    "lint": "rules.linting",
    "list_scars": "gating",
    "load_ablation": "ablation",
    "load_baseline": "ablation",
    "load_cassette": "scars",
    "load_history": "transcripts.history",
    "load_ledger": "adherence.ledger.loading",
    "load_scar": "scars",
    "load_scars": "scars",
    "load_trace": "scars",
    "locate": "probing",
    "merge_ledgers": "adherence.ledger.sharing",
    "policy": "policies",
    "read_rules": "adherence.listing",
    "record_baseline": "ablation",
    "replay": "scars",
    "reproduce": "reproducing",
    "run_gate": "gating",
    "run_suite": "ablation",
    "save_scar": "scars",
    "share_ledger": "adherence.ledger.sharing",
    "show_shrink": "widgets.shrink",
    "shrink": "minimising",
    "shrink_figure": "charts.shrink",
    "shrink_items": "shrinking",
    "suggest_predicate": "gating",
    "trends": "adherence.trends.running",
    "watch_shrink": "widgets.shrink",
}
__all__ = [
    "Ablation",
    "Advice",
    "Audit",
    "Cassette",
    "Gate",
    "GrudgelabError",
    "History",
    "InputError",
    "Ledger",
    "Lint",
    "NotReproducedError",
    "PredicateError",
    "Scar",
    "ScriptedPolicy",
    "Shrink",
    "Trends",
    "ablate",
    "admit",
    "advise",
    "audit",
    "bisect_edit",
    "bisect_rules",
    "browse_scars",
    "browse_transcripts",
    "capture",
    "check",
    "check_drift",
    "connect",
    "convert",
    "demo_ablation",
    "demo_drift",
    "demo_history",
    "demo_lab",
    "draft",
    "estimate_effect",
    "export_shrink",
    "forget",
    "fuzz",
    "judge",
    "lab",
    "lint",
    "list_scars",
    "load_ablation",
    "load_baseline",
    "load_cassette",
    "load_history",
    "load_ledger",
    "load_scar",
    "load_scars",
    "load_trace",
    "locate",
    "merge_ledgers",
    "policy",
    "read_rules",
    "record_baseline",
    "replay",
    "reproduce",
    "run_gate",
    "run_suite",
    "save_scar",
    "share_ledger",
    "show_shrink",
    "shrink",
    "shrink_figure",
    "shrink_items",
    "suggest_predicate",
    "trends",
    "watch_shrink",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'grudgelab' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"grudgelab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
