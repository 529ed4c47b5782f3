"""Typing a predicate, seeing what it would catch, and saving it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import ipywidgets

from grudgelab.adherence.audit import Audit
from grudgelab.adherence.backtest import Backtest
from grudgelab.adherence.results import RuleResult
from grudgelab.adherence.selecting import is_added
from grudgelab.errors import GrudgelabError
from grudgelab.widgets.panel import Panel
from grudgelab.widgets.status import Status

if TYPE_CHECKING:
    from grudgelab.adherence.backtesting import Backtester


class Editor(ipywidgets.VBox):  # type: ignore[misc]
    """`tried` is the backtest of what is typed, or None while that cannot be run."""

    def __init__(
        self,
        status: Status,
        on_try: Callable[[Backtest], None],
        on_save: Callable[[Path], None],
        on_cancel: Callable[[], None],
    ) -> None:
        self.tried: Backtest | None = None
        self._on_try, self._on_save, self._on_cancel = on_try, on_save, on_cancel
        self._rule: RuleResult | None = None
        self._drafts: dict[str | None, str] = {}
        self._loaded: Backtester | None = None
        actions: dict[str, Callable[[str], None]] = {
            "type": self._try,
            "save": self._save,
            "disable": lambda rule_id: self._saved(self._audit.disable(rule_id)),
            "reset": lambda rule_id: self._saved(self._audit.reset(rule_id)),
            "cancel": self._cancel,
        }
        self.form = Panel(**{n: status.guard(self._if_open(act)) for n, act in actions.items()})
        self.outcome, self._progress = Panel(), ipywidgets.Output()
        super().__init__([self.form, self.outcome, self._progress])
        self.add_class("gl-editor")
        self.close_form()

    def open_form(self, audit: Audit, rule: RuleResult | None) -> None:
        """With no rule, for a check with no prose."""
        self._audit, self._rule, self.tried = audit, rule, None
        text = self._drafts.get(self._key, _present_predicate(audit, rule))
        self.layout.display = None
        self.form.show("editor", rule=rule, text=text, added=rule and is_added(rule))
        self.outcome.show("outcome", message="Loading the history…", failed=False)
        with self._progress:
            self._try(text)

    def close_form(self) -> None:
        self.layout.display = "none"
        self.form.html = self.outcome.html = ""

    @property
    def _key(self) -> str | None:
        return self._rule.rule_id if self._rule else None

    def _if_open(self, action: Callable[[str], None]) -> Callable[[str], None]:
        """A late keystroke or a second click can arrive after the form has closed."""
        return lambda text: action(text) if self.form.html else None

    def _try(self, text: str) -> None:
        self._drafts[self._key], self.tried = text, None
        try:
            # Holding it lets the audit that follows a save reuse the loaded sessions.
            self._loaded = self._audit.backtester
            if text.strip():
                self.tried = self._audit.backtest(text, self._rule)
        except GrudgelabError as error:
            self.outcome.show("outcome", message=str(error), failed=True)
            return
        message = self.tried.headline if self.tried else "Type a predicate to see what it catches."
        self.outcome.show("outcome", message=message, failed=False)
        if self.tried:
            self._on_try(self.tried)

    def _save(self, text: str) -> None:
        if text != self._drafts.get(self._key):
            self._try(text)
        if self.tried:
            self._saved(self.tried.pin())

    def _saved(self, path: Path) -> None:
        self._drafts.pop(self._key, None)
        self._on_save(path)

    def _cancel(self, _text: str) -> None:
        self._drafts.pop(self._key, None)
        self._on_cancel()


def _present_predicate(audit: Audit, rule: RuleResult | None) -> str:
    """A stale or disabled rule has none in use, so it starts from the one that it had."""
    if rule is None:
        return ""
    if rule.correction and not rule.predicate:
        from grudgelab.adherence.correcting import Corrector

        with suppress(GrudgelabError):  # A rule that has changed since is reported by the try.
            return Corrector(audit.request).predicate_to_pin(rule) or ""
    return rule.predicate or ""
