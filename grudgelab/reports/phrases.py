"""How every view words a rule's figures and a receipt's circumstances."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from grudgelab.adherence.request import Request
from grudgelab.adherence.results import Receipt, RuleResult, Standing, Verdict
from grudgelab.adherence.trends.values import Rate, RuleTrend
from grudgelab.transcripts.sessions import CLAUDE_CODE
from grudgelab.wording import WIDE_CONTROLS, counted
from grudgelab.wording import percent as percent

# Escape sequences and direction overrides in a transcript must not reach a terminal or a page.
_CONTROL = re.compile(f"[\x00-\x08\x0b-\x1f\x7f{WIDE_CONTROLS}\ud800-\udfff]")
_LINE_BREAK = re.compile(r"[ \t]*[\n\u2028\u2029]\s*")
_OUTCOMES = {
    "denied": "refused or stopped",
    "cancelled": "cancelled",
    "failed": "ran and failed",
    "unknown": "no result recorded",
}
_STANDINGS = {
    Standing.SANCTIONED: "used the rule's escape hatch",
    Standing.BEFORE: "before the rule was written",
    Standing.OVERRULED: "a nearer rule file says the opposite",
    Standing.NOT_LOADED: "the rule was not loaded",
    Standing.WRONG: "marked as wrong",
    Standing.EARLIER_CHECK: "found by a check that has since changed",
}


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ⏎ ", printable(text))


def rate(count: int, total: int, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "never came up"
    return f"{count:,} of {total:,}, {percent(count / total)} ({percent(low)} to {percent(high)})"


def rate_in_sessions(of: Rate) -> str:
    if not of.opportunities:
        return "it came up only before it was written"
    figures = rate(of.violations, of.opportunities, of.rate_low, of.rate_high)
    return f"{figures} in {counted(of.sessions, 'session')}"


def standing_of(trend: RuleTrend) -> str:
    return trend.status + (", no longer checked" if trend.removed else "")


def rate_of(result: RuleResult) -> str:
    return rate(result.violations, result.opportunities, result.rate_low, result.rate_high)


def correction(state: str | None, drafted_by: str | None) -> str:
    words = {"added": "added check", "stale": "stale correction"}.get(state or "", state or "")
    return f"{words}, drafted by {one_line(drafted_by)}" if drafted_by else words


def asides(result: RuleResult) -> list[str]:
    """How the rule was corrected, what is counted apart from the rate, and the rule's cost."""
    before = f"{result.before_violations:,} of {result.before_opportunities:,}"
    is_news = result.correction not in (None, "disabled")  # Its reason says that it is disabled.
    counts = {
        correction(result.correction, result.drafted_by): is_news,
        partly_checked(result.left_out): result.left_out,
        f"{result.marked_wrong:,} marked as wrong": result.marked_wrong,
        f"{result.stopped:,} stopped": result.stopped,
        f"{result.sanctioned:,} sanctioned": result.sanctioned,
        f"{result.unclear:,} unclear": result.unclear,
        f"{result.not_loaded:,} with the rule not loaded": result.not_loaded,
        f"{result.overruled:,} overruled by a nearer file": result.overruled,
        f"{before} before it was written": result.before_opportunities,
        f"rent est. {counted(result.token_rent, 'token')}": result.token_rent,
    }
    return [phrase for phrase, count in counts.items() if count]


def partly_checked(left_out: str | None) -> str:
    return f"partly checked: {left_out}" if left_out else ""


def circumstances(receipt: Receipt) -> list[str]:
    when = receipt.timestamp and f"{receipt.timestamp:%Y-%m-%d %H:%M} UTC"
    by = receipt.subagent and "by a subagent"
    # Most histories are one agent's, so the commonest goes without saying.
    agent = receipt.agent if receipt.agent != CLAUDE_CODE else None
    facts = (
        when,
        agent,
        by,
        _OUTCOMES.get(receipt.outcome or ""),
        _STANDINGS.get(receipt.standing),
    )
    return [fact for fact in facts if fact]


def by_verdict(results: Iterable[RuleResult]) -> dict[Verdict, list[RuleResult]]:
    groups: dict[Verdict, list[RuleResult]] = {}
    for result in results:
        groups.setdefault(result.verdict, []).append(result)
    return groups


def by_rule(receipts: Iterable[Receipt]) -> dict[str, list[Receipt]]:
    """Each rule's receipts, the latest first."""
    groups: dict[str, list[Receipt]] = {}
    for receipt in reversed(list(receipts)):
        groups.setdefault(receipt.rule_id, []).append(receipt)
    return groups


def short_path(text: str | Path) -> str:
    """A path, or a message with paths in it, without the working or the home folder."""
    text = str(text)
    for folder, short in ((os.getcwd(), ""), (os.path.expanduser("~"), f"~{os.sep}")):
        text = f" {text}".replace(f" {folder}{os.sep}", f" {short}")[1:]
    return text


def evidence_command(request: Request, rule_id: str) -> str:
    """The command that lists all of a rule's receipts in this same audit."""
    words = ["grudgelab", "evidence", "--rule", rule_id, "--limit", "0"]
    options = {
        "--transcripts": request.transcripts or (),
        "--rules": request.rules or (),
        "--claude-dir": [request.claude_dir],
        "--since": [request.since and request.since.isoformat()],
        "--until": [request.until and request.until.isoformat()],
        "--project": [request.project],
        "--from-agent": [request.agent],
        "--cast-db": [request.cast_db],
    }
    for option, values in options.items():
        words += [word for value in values if value for word in (option, str(value))]
    return one_line(shlex.join(words))
