"""Rules that a whole list states: the prefixes below "Branch naming", or commit types."""

import re
from collections.abc import Sequence

from grudgelab.predicates.syntax import Never, Operator
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.content import in_channel
from grudgelab.rules.compiler.formats import titles_of
from grudgelab.rules.compiler.naming import listed_branch_checks
from grudgelab.rules.compiler.roles import BANS
from grudgelab.rules.compiler.templates import commit_types, typed_start
from grudgelab.rules.compiler.tokens import Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind

_FEWEST_TYPES = 5
"""A shorter list that is not called complete only explains the usual ones."""


def listing_checks(lead_in: Tokens, topic: Topic, names: Sequence[str]) -> list[Check]:
    """`names` are the code spans that start the bullets or rows below the lead-in."""
    hedged = any(
        t["sample"] or t["soft"] or t["aside"] or t["mood"] in BANS or t["narrowing"]
        for t in lead_in
    )
    if hedged or topic.doubt:
        return []
    shapes = {token["shape"] for token in lead_in}
    says_branch = "branch" in shapes or any(token["noun"] == "branch" for token in lead_in)
    if (topic.branches or says_branch) and (checks := listed_branch_checks(names)):
        return checks
    sections = [name.lstrip("# ") for name in names if name.startswith("## ")]
    about_prs = topic.channel == "pr" or any(token["channel"] == "pr" for token in lead_in)
    if sections and about_prs and any(token["mood"] == "must" for token in lead_in):
        lacking = (in_channel("pr", Operator.LACKS, section) for section in sections)
        return [Check(Kind.COMMIT_FORMAT, Never((each,))) for each in lacking]
    types = commit_types(names)
    insists = any(
        t["mood"] in ("must", "only") or re.match("(?i)allowed|valid", t.text) for t in lead_in
    )
    if (
        len(types) < (2 if insists else _FEWEST_TYPES)
        or not shapes & {"types", "prefix"}
        or "branch" in shapes
    ):
        return []
    starts = [
        in_channel(title, Operator.LACKS, typed_start(types))
        for title in titles_of(lead_in, topic, ())
    ]
    return [Check(Kind.COMMIT_FORMAT, Never((start,))) for start in starts]
