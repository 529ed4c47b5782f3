"""Following control flow: which commands of a tree could run, and in what order."""

from abc import abstractmethod
from collections.abc import Callable
from fnmatch import fnmatchcase

from grudgelab.events.shell.expansion import Expander
from grudgelab.events.shell.model import UNKNOWN, known
from grudgelab.events.shell.scope import Scope
from grudgelab.events.shell.syntax import (
    Block,
    Case,
    For,
    Function,
    Group,
    If,
    Negation,
    Nesting,
    Node,
    Pipeline,
    Redirected,
    Simple,
    Test,
    While,
)

Status = bool | None
"""Whether a command succeeds; None if that depends on the world, as it nearly always does."""

MAX_UNROLLED = 8
"""A `for` loop over more values than this is walked once, with its variable unknown."""
_START = Scope()


class Flow(Expander, Nesting):
    def __init__(self) -> None:
        self.scope = _START
        self.work = 0
        self.depth = 0
        self.stdin: str | None = None
        self.piped = False
        self.printed: list[str] | None = None
        """Collects standard output while something reads it."""
        self.doubts = 0
        """How many undecided conditions stand over the current command."""
        self.leaving = ""
        """The `exit`, `return`, `break` or `continue` that is taking effect."""

    @abstractmethod
    def simple(self, node: Simple) -> Status: ...

    @abstractmethod
    def redirected(self, node: Redirected) -> Status: ...

    def block(self, steps: Block) -> Status:
        status: Status = True
        self.work += len(steps)
        for joiner, node in steps:
            if self.leaving:
                break
            if joiner == ";" or status is (joiner == "&&"):
                status = self.simple(node) if type(node) is Simple else self.node(node)
            elif status is None:
                # What follows `&&` is expected to run, so a `cd` there holds afterwards.
                before = self.scope
                self.doubts += 1
                self.node(node)
                self.doubts -= 1
                self.leaving = ""
                if joiner == "||":
                    self.scope = before.either(self.scope)
        return status

    def node(self, node: Node) -> Status:
        if type(node) is Simple:
            return self.simple(node)
        self.descend()
        self.spend(50)
        status = self._pipeline(node) if type(node) is Pipeline else self._compound(node)
        self.depth -= 1
        return status

    def capture(self, body: Block) -> str:
        return self.output(lambda: self.node(Group(body, subshell=True)))

    def output(self, run: Callable[[], Status]) -> str:
        outside = self.printed, self.doubts
        printed = self.printed = []
        self.doubts = 0
        run()
        self.printed, self.doubts = outside
        return "".join(printed)

    def _group(self, node: Group) -> Status:
        scope = self.scope
        status = self.block(node.body)
        if node.subshell:
            self.scope, self.leaving = scope, ""
        return status

    def _compound(self, node: Node) -> Status:
        match node:
            case Group():
                return self._group(node)
            case Negation(inner):
                status = self.node(inner)
                return None if status is None else not status
            case Redirected():
                return self.redirected(node)
            case Function(name, definition):
                self.scope = self.scope.define(name, definition)
            case Test(words, arithmetic):
                self.fields(words)
                if arithmetic:
                    self.scope = self.scope.forget_numbers()
            case If():
                self._if(node)
            case While():
                self._while(node)
            case For():
                self._for(node)
            case Case():
                self._case(node)
        return None

    def _pipeline(self, node: Pipeline) -> Status:
        scope, stdin, piped, printed = self.scope, self.stdin, self.piped, self.printed
        doubts, self.doubts = self.doubts, 0
        for stage in node.feeders:
            pipe = self.printed = []
            self.node(stage)
            self.scope, self.leaving = scope, ""
            self.stdin, self.piped = known("".join(pipe)), True
        self.printed, self.doubts = printed, doubts
        self.node(node.last)
        self.scope, self.stdin, self.piped, self.leaving = scope, stdin, piped, ""
        return None

    def _maybe(self, *alternatives: Block) -> None:
        """Walk blocks of which at most one runs."""
        before = after = self.scope
        self.doubts += 1
        for body in alternatives:
            self.scope = before
            self.block(body)
            self.leaving = ""
            after = after.either(self.scope)
        self.doubts -= 1
        self.scope = after

    def _if(self, node: If) -> None:
        undecided = False
        for condition, body in node.branches:
            status = self.block(condition)
            if status and not undecided:
                self.block(body)
            elif status is not False:
                undecided = True
                self._maybe(body)
            if status:
                return

    def _while(self, node: While) -> None:
        if self.block(node.condition) is not node.until:
            self._maybe(node.body)

    def _for(self, node: For) -> None:
        values = self.fields(node.values)
        if len(values) > MAX_UNROLLED or self.depth > 3:
            values = [UNKNOWN]
        for value in values:
            self.scope = self.scope.assign(node.name, [value])
            if UNKNOWN in value:
                self._maybe(node.body)
                continue
            self.block(node.body)
            leaving = self.leaving
            if leaving in ("break", "continue"):
                self.leaving = ""
            if leaving not in ("", "continue"):
                return

    def _case(self, node: Case) -> None:
        subject = self.text(node.subject)
        possible: list[Block] = []
        falls_in = False
        for patterns, body, closer in node.arms:
            fits = {_case_fits(subject, self.text(pattern)) for pattern in patterns}
            if falls_in or fits != {False}:
                possible.append(body)
                if True in fits and closer == ";;":
                    break
                falls_in = closer == ";&"
        self._maybe(*possible)


def _case_fits(subject: str, pattern: str) -> bool | None:
    if UNKNOWN in subject or UNKNOWN in pattern or "[" in pattern or len(subject + pattern) > 200:
        return None
    return fnmatchcase(subject, pattern)
