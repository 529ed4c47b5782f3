"""What each file costs in the agent's context."""

import re
from collections.abc import Iterator

from grudgelab.rules.finding.conventions import Agent
from grudgelab.rules.finding.front_matter import loose_values, split_front_matter
from grudgelab.rules.linting.results import Check, FileCost, Finding, Severity
from grudgelab.rules.linting.survey import Survey, Surveyed
from grudgelab.rules.tokens import estimated_tokens

MOST_LINES = 200
MOST_TOKENS = 5000

_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:-->\s*|\Z)", re.DOTALL | re.MULTILINE)
_SECTION = re.compile(r"^(?=## )", re.MULTILINE)


def cost(file: Surveyed) -> FileCost:
    text = _as_loaded(file)
    agents = tuple(sorted(agent.value for agent in file.routes))
    counts = len(text.splitlines()), estimated_tokens(text)
    return FileCost(file.path, agents, file.loads, *counts)


def high_rent(survey: Survey) -> Iterator[Finding]:
    for file in survey.files.values():
        if file.loads == "always":
            yield from _high_rent(file)


def _high_rent(file: Surveyed) -> Iterator[Finding]:
    paid = cost(file)
    if paid.lines > MOST_LINES or paid.tokens > MOST_TOKENS:
        message = (
            f"{paid.lines:,} lines, est. {paid.tokens:,} tokens, load in every session. "
            f"Aim for under {MOST_LINES} lines and {MOST_TOKENS:,} tokens.{_largest_section(file)}"
        )
        yield Finding(Check.TOKEN_RENT, Severity.WARNING, file.path, 1, message)
    front_matter = split_front_matter(file.text)[0]
    if file.routes.keys() == {Agent.CLAUDE} and loose_values(front_matter, "globs"):
        message = "Claude Code ignores `globs:`, so this loads in every session. Write `paths:`."
        yield Finding(Check.TOKEN_RENT, Severity.WARNING, file.path, file.line_of("globs"), message)


def _as_loaded(file: Surveyed) -> str:
    markdown = split_front_matter(file.text)[1].strip()
    return _COMMENT.sub("", markdown) if Agent.CLAUDE in file.routes else markdown


def _largest_section(file: Surveyed) -> str:
    if not (sections := _SECTION.split(_as_loaded(file))[1:]):
        return ""
    largest = max(sections, key=len)
    title = largest.partition("\n")[0].strip("# ")[:80]
    return f" The largest section is “{title}”, with {estimated_tokens(largest):,}."
