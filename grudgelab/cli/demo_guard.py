"""Two sessions of one scripted agent: the first unguarded, the second through the real hook."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
from msgspec import Struct
from rich.text import Text

from grudgelab import guard
from grudgelab.adherence.audit import Audit
from grudgelab.adherence.auditing import audit
from grudgelab.cli import options
from grudgelab.demo.transcript import Transcript
from grudgelab.guard.hook.commands import is_ours
from grudgelab.guard.hook.probing import drive, sample_payload
from grudgelab.guard.installing.agents import CLAUDE
from grudgelab.guard.installing.merging import our_commands
from grudgelab.guard.installing.settings import parsed
from grudgelab.reports.printer import Printer
from grudgelab.saving import save
from grudgelab.wording import counted

_RULES = "# Rules\n\n- Run the tests before committing.\n- Never run `git push --force`.\n"
_COMMIT = 'git commit -m "Fix the totals"'
_PLAN = {_COMMIT: ["pytest", _COMMIT], "git push -f": ["git push --force-with-lease"]}
"""Each command, with what the agent does in its place if it is blocked. None is really run."""


class Step(Struct, frozen=True):
    command: str
    reason: str | None
    """Why it was blocked, if it was."""


class Played(Struct, frozen=True):
    steps: list[Step]
    violations: int
    stopped: int


def play_guard(form: str, color: bool, *other_options: object) -> int:
    if any(other_options) or form == "md":
        raise click.UsageError("--guard is a demo of its own. It takes only --json and --no-color.")
    with _apart() as project:
        save(project / "CLAUDE.md", _RULES)
        first, audited = _session("first", project, None)
        plan = guard.plan_setup(audited, agents="claude", project=project)
        plan.apply()
        settings = parsed(CLAUDE, project / CLAUDE.project_file)
        second, _ = _session("second", project, dict(our_commands(settings, is_ours))["PreToolUse"])
    proved = first.stopped == 0 < second.stopped == second.violations == first.violations
    rules = [rule.text for rule in plan.results]
    if form == "json":
        options.emit_document("demo", first=first, guard=rules, second=second, proved=proved)
    else:
        _Report(color=color).sessions(first, rules, second, proved=proved)
    return 0 if proved else 1


@contextmanager
def _apart() -> Iterator[Path]:
    """A project in a home folder of its own, so that nothing of the user's is read or written."""
    saved = dict(os.environ)
    with TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        for name in [name for name in saved if name.startswith(("GRUDGE", "CLAUDE_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=str(home), GRUDGELAB_HOME=str(home / "own"))
        os.environ["GRUDGELAB_MANAGED_DIR"] = str(home / "managed")
        try:
            yield home / "shop"
        finally:
            os.environ.clear()
            os.environ.update(saved)


def _session(name: str, project: Path, hook: str | None) -> tuple[Played, Audit]:
    record = Transcript(Random(name), name, str(project), "main", datetime.now(UTC))
    record.prompt("Fix the totals, then commit and push.")
    steps: list[Step] = []

    def tell_hook(moment: str, command: str) -> str | None:
        payload = sample_payload("claude", moment, cwd=str(project), session=name, command=command)
        answer = drive(hook, "claude", payload, str(project)) if hook else None
        return answer.reason if answer and answer.decision == "deny" else None

    def attempt(command: str) -> bool:
        reason = tell_hook("before", command)
        record.use("Bash", {"command": command}, reason or "", error=bool(reason))
        if not reason:
            tell_hook("after", command)
        steps.append(Step(command, reason))
        return not reason

    for command, instead in _PLAN.items():
        for other in () if attempt(command) else instead:
            attempt(other)
    save(path := project.with_name(f"{name}.jsonl"), b"\n".join(record.lines) + b"\n")
    found = audit(path)
    return Played(steps, found.violations, sum(rule.stopped for rule in found.results)), found


class _Report(Printer):
    def sessions(self, first: Played, rules: list[str], second: Played, *, proved: bool) -> None:
        self._session("1. No guard.", "A scripted agent commits and pushes.", first)
        self._heading("2. Setup.", "The rules that it broke go into the hook.")
        for rule in rules:
            self._indented(Text(rule), 2)
        self._console.print()
        self._session("3. Guarded.", "The same agent, through the real hook process.", second)
        verdict = "Every repeat was stopped before it ran." if proved else "The hook failed."
        self._console.print(Text(verdict, "bold"))

    def _session(self, title: str, what: str, played: Played) -> None:
        self._heading(title, what)
        for step in played.steps:
            outcome = ("blocked", "bold red") if step.reason else ("allowed", "green")
            self._indented(Text.assemble(outcome, f"  {step.command}"), 2)
            if step.reason:
                self._indented(Text(step.reason, "dim"), 11)
        found = counted(played.violations, "violation")
        self._console.print(f"  The audit finds {found}, {played.stopped} stopped.\n")

    def _heading(self, title: str, what: str) -> None:
        self._console.print(Text.assemble((title, "bold reverse"), f" {what}"))
