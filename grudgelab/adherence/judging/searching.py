"""Which sessions are read for spans."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grudgelab.adherence import auditing
from grudgelab.adherence.audit import Audit
from grudgelab.adherence.counting import Counted
from grudgelab.adherence.judging.choosing import Chooser
from grudgelab.adherence.judging.in_force import bound_in, moments
from grudgelab.adherence.request import Request
from grudgelab.adherence.results import RuleResult
from grudgelab.adherence.selecting import own_id
from grudgelab.transcripts.locating import Paths
from grudgelab.transcripts.progress import reading_bar
from grudgelab.wording import counted

_SESSIONS_PER_RULE = 100


def search(
    audit: Audit, rules: Iterable[RuleResult], chooser: Chooser, excluded: Paths
) -> list[str]:
    """Shows the chooser each rule's latest sessions, and gives a note for what it leaves out."""
    trail, notes = auditing.Trail(), []
    auditing.run(replace(audit.request, rule=None), trail=trail)
    for name in _names(excluded):
        allowed = [entry for entry in trail if not _worked_in(entry[0], Request(project=name))]
        notes.append(f"Left out {counted(len(trail) - len(allowed), 'session')} of {name!r}.")
        trail = allowed
    trail.sort(key=lambda entry: _start(entry[0]), reverse=True)
    wanted = {(rule.file, own_id(rule)): rule.rule_id for rule in rules}
    seen: Counter[str] = Counter()
    readings = []
    for session, bindings in trail:
        bounds = list(bound_in(session, bindings, wanted))
        in_force = {rule_id for bound in bounds for rule_id in bound.rule_ids}
        seen.update(in_force)
        if any(seen[rule_id] <= _SESSIONS_PER_RULE for rule_id in in_force):
            readings.append((session, bounds))
    with reading_bar(sum(session.files.size for session, _ in readings)) as advance:
        for session, bounds in readings:
            chooser.read(moments(session, bounds))
            advance(session.files.size)
    if max(seen.values(), default=0) > _SESSIONS_PER_RULE:
        notes.append(f"Looked for spans in each rule's latest {_SESSIONS_PER_RULE} sessions.")
    return notes


def _start(session: Counted) -> float:
    started = session.scan.lineage.first
    return started.timestamp() if started else 0


def _names(given: Paths) -> Iterator[str]:
    """Not as paths, which would turn "./app" into the name "app"."""
    return map(str, [given] if isinstance(given, str | os.PathLike) else given or ())


def _worked_in(session: Counted, project: Request) -> bool:
    places = {stretch.project for stretch in session.scan.stretches}
    # Claude Code keeps transcripts in a folder named after the project, and that name works too.
    places.add(os.path.basename(os.path.dirname(session.files.key)))
    if project.project_folder():  # A session that began elsewhere may have reached into it.
        places.update(session.scan.touched())
    return any(map(project.wants_project, places))
