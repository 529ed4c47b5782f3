"""`call`."""

import json
from fnmatch import fnmatchcase

from grudgelab.events.model import ToolCall
from grudgelab.predicates.acts import Act
from grudgelab.predicates.conditions import SITUATION, Hit, Match
from grudgelab.predicates.matchers.base import (
    Matcher,
    channel,
)
from grudgelab.predicates.syntax import Term, Verb


class ToolMatcher(Matcher):
    channels = (channel(Verb.CALL),)

    def _locate(self, act: Act, root: str) -> Match:
        tool, call = act.subject, act.event
        if not (isinstance(call, ToolCall) and _names_tool(self.action.targets, tool)):
            return None
        if _names_tool(self.action.exceptions, tool):
            return SITUATION
        return Hit(f"{tool} {json.dumps(call.args, ensure_ascii=False, default=str)}", 0, len(tool))


def _names_tool(terms: tuple[Term, ...], tool: str) -> bool:
    return any(tool == name or fnmatchcase(tool, name) for name in map(str, terms))
