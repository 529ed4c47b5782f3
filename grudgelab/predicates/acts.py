"""The separate things that one event does: a shell line may run, edit and read several times."""

import re
from collections.abc import Sequence

from grudgelab.events.basics import Struct, replace
from grudgelab.events.model import AddedLines, Event, Outcome, ToolCall
from grudgelab.events.paths import are_apart, relative, resolve
from grudgelab.events.shell import Command, file_effects
from grudgelab.events.shell.options import analyse
from grudgelab.predicates.syntax import Verb

_TEMPORARY = re.compile(r"(?:/private)?(?:/tmp|/var/tmp|/var/folders)(?:/|$)")
_ADDING = frozenset({"add", "install", "i", "get", "require"})
_PACKAGE = re.compile(r"@?\w[\w./-]+")
_READ, _EDIT = Verb.READ, Verb.EDIT


class Act(Struct, gc=False):
    verb: Verb
    event: Event
    outcome: Outcome | None
    subject: str
    """The program, the path, the tool or the words."""
    command: Command | None = None
    """Set when it is done through the shell."""
    decides_outcome: bool = True
    """False for a command that others follow, since the line's failure may be theirs."""
    new: str | None = None
    old: str | None = None
    overwrites: bool = False
    existing: bool | None = None
    """Whether the file was there before the session. Only the file tools show that."""
    switched_to: str | None = None
    """The branch that the agent went to, if the transcript's records do not show it yet."""
    may_be_own: bool = False
    """An earlier call of the session wrote the file anew, or may have generated it."""

    @property
    def is_unconfirmed(self) -> bool:
        """It may have been refused, so nothing can rest on its having happened."""
        return isinstance(self.event, ToolCall) and self.event.result.unconfirmed

    def replaced(self) -> str:
        """The text that an edit replaces, as far as it is known."""
        find_added = self.event.result.added_lines if isinstance(self.event, ToolCall) else None
        if self.new and find_added and (added := find_added()) is not None:
            return "\n".join([line for line in self.new.split("\n") if line.strip() not in added])
        return self.old or ""

    def removed(self) -> str:
        """Text that holds the lines that an edit takes out, as far as they are known."""
        find_added = self.event.result.added_lines if isinstance(self.event, ToolCall) else None
        added = find_added() if find_added and self.overwrites and self.existing else None
        return added.removed if isinstance(added, AddedLines) else self.old or ""

    def names(self) -> list[str]:
        """What a person could call its object: a file's name, or the packages that it adds."""
        if self.verb is not Verb.RUN:
            return [self.subject.rpartition("/")[2]]
        words = self.command.args if self.command else ()
        adds = next((i for i, word in enumerate(words) if word in _ADDING), len(words))
        packages = (found[0] for word in words[adds + 1 :] if (found := _PACKAGE.match(word)))
        return [re.sub(r"/v\d+$", "", name) for name in packages]  # Go's major version.

    @property
    def line(self) -> str:
        """The shell line that it is part of."""
        return (self.event.command or "") if isinstance(self.event, ToolCall) else ""


def file_tool_acts(call: ToolCall) -> list[Act]:
    acts, outcome = [], call.result.outcome
    if call.reads:
        acts.append(Act(_READ, call, outcome, resolve(call.reads, call.at.cwd)))
    for change in call.changes:
        path, old = resolve(change.path, call.at.cwd), change.old
        acts.append(Act(_EDIT, call, outcome, path, None, True, change.new, old, old is None))
    for path in call.deletes:
        acts.append(Act(Verb.DELETE, call, outcome, resolve(path, call.at.cwd)))
    return acts


def creation(write: Act) -> Act | None:
    """Of a write to a file that was not seen before. The tool refuses that if the file exists."""
    call = write.event
    if not isinstance(call, ToolCall) or write.outcome is Outcome.FAILED:
        return None
    find_added = call.result.added_lines
    is_update = find_added is not None and find_added() is not None
    return None if is_update or call.result.overwrote_unseen else replace(write, verb=Verb.CREATE)


def shell_file_acts(call: ToolCall, command: Command, *, reading: bool) -> Sequence[Act]:
    acts, outcome = [], call.result.outcome
    for effect in file_effects(command, reading=reading):
        path = resolve(effect.path, call.at.cwd)
        act = Act(Verb(effect.verb), call, outcome, path, command, True, effect.text)
        # What a wrapper runs may stand outside its span, in a heredoc.
        typed = act.line if command.via else act.line[command.start : command.end]
        act.overwrites = ">>" not in typed and not _appends(command)
        acts.append(act)
    return acts


def _appends(command: Command) -> bool:
    is_tee = command.program in ("tee", "sponge")
    return is_tee and analyse(command.program, command.args).has("--append")


def deleted_by(act: Act) -> list[str]:
    """The files, folders and globs that a deletion or a command removes."""
    if act.verb is Verb.DELETE or act.command is None:
        return [act.subject]
    effects = file_effects(act.command, reading=False)
    return [resolve(each.path, act.event.at.cwd) for each in effects if each.verb == "delete"]


def in_other_repository(act: Act, root: str | None) -> bool:
    """A git command that a workflow rule does not bind: on a trial, or outside the rule's root."""
    command, at = act.command, act.event.at
    if command is None or command.program != "git":
        return False
    if command.folder is None:
        return "mktemp" in act.line or "git init" in act.line
    folder = resolve(command.folder or ".", at.cwd)
    if relative(folder, at.project or "/") is not None:
        return False
    if root and are_apart(folder, root):
        return True
    return bool(_TEMPORARY.match(folder))
