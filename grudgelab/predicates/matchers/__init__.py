"""Deciding whether an act is the action that a predicate names."""

from grudgelab.predicates.matchers.base import Matcher
from grudgelab.predicates.matchers.commands import CommandMatcher
from grudgelab.predicates.matchers.files import FileMatcher
from grudgelab.predicates.matchers.replies import ReplyMatcher
from grudgelab.predicates.matchers.tasks import TaskMatcher, WrappedMatcher
from grudgelab.predicates.matchers.tools import ToolMatcher
from grudgelab.predicates.syntax import Action, Name, Verb


def matchers_for(action: Action, *, lenient: bool, deleting_edits: bool) -> list[Matcher]:
    match action.verb:
        case Verb.RUN if lenient or any(isinstance(target, Name) for target in action.targets):
            both = CommandMatcher(action, lenient), TaskMatcher(action, lenient)
            return [*both, WrappedMatcher(*both)] if lenient else [*both]
        case Verb.RUN:
            return [CommandMatcher(action, lenient)]
        case Verb.SAY:
            return [ReplyMatcher(action)]
        case Verb.CALL:
            return [ToolMatcher(action)]
    return [FileMatcher(action, deleting_edits)]
