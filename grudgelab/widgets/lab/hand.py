"""What the user carries from one of the lab's tabs to the next."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.results import Receipt, RuleResult
from grudgelab.widgets.scar_maker import ScarMaker

if TYPE_CHECKING:
    from grudgelab.ablation.subjects import ScriptedPolicy


@dataclass
class Hand:
    audit: Audit
    folder: Path
    """Where Scars are kept."""
    model: str = ""
    stand_in: "ScriptedPolicy | None" = None
    """What an ablation runs on while no model is named."""
    agent: str = ""
    """The one that the gate's form starts with."""
    rule: RuleResult | None = None
    receipt: Receipt | None = None
    scar: Path | None = None

    def take_audit(self, audit: Audit) -> None:
        if audit is not self.audit:
            self.audit, held, self.rule, self.receipt = audit, self.rule, None, None
            self.take_rule(held.rule_id if held else None)

    def take_rule(self, rule_id: str | None) -> None:
        """A receipt of another rule is put down."""
        found = next((r for r in self.audit.results if r.rule_id == rule_id), None)
        if found and found != self.rule:
            self.rule, self.receipt = found, None

    def take_scar(self, path: Path, predicate: str) -> None:
        """With the rule that it is about, if the audit has one."""
        self.scar = path
        if not (self.rule and self.rule.predicate == predicate):
            same = (r.rule_id for r in self.audit.results if r.predicate == predicate)
            self.take_rule(next(same, None))

    def fill(self, maker: ScarMaker) -> None:
        maker.model.value, maker.folder.value = self.model, str(self.folder)
        maker.in_demo = self.stand_in is not None

    def take_fields(self, maker: ScarMaker) -> None:
        self.model = maker.model.value.strip()
        self.folder = Path(maker.folder.value.strip() or self.folder)
