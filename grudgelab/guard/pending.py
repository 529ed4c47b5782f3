"""Proposals that wait for the user, and what accepting one does."""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grudgelab.adherence.correcting import Corrector
from grudgelab.adherence.request import Request
from grudgelab.errors import InputError
from grudgelab.guard.firing import why_no_hook
from grudgelab.guard.installing import changes, settings
from grudgelab.guard.installing.agents import AGENTS
from grudgelab.guard.installing.changes import Change
from grudgelab.guard.installing.plan import Plan
from grudgelab.guard.installing.updating import plan_of
from grudgelab.guard.refreshing import refreshed
from grudgelab.guard.site import NO_PROJECT, PathLike, Scope, Site, project_folder, sites
from grudgelab.saving import save

VERSION = 1


class Proposal(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    id: str
    predicate: str
    text: str
    """What the agent is told when it is blocked."""
    why: str
    session: str | None
    """The one that it fired on. None if it is preventive."""
    violations: int
    """In the project's whole history."""
    created_at: datetime


def store(proposal: Proposal, project: Path) -> None:
    path = _folder(project) / f"{proposal.id}.json"
    save(path, msgspec.json.format(msgspec.json.encode(proposal)) + b"\n")


def proposals(*, project: PathLike | None = None) -> list[Proposal]:
    """Those that are neither accepted nor rejected, the oldest first."""
    found = map(_load, _folder(project_folder(project)).glob("*.json"))
    return sorted(found, key=lambda proposal: (proposal.created_at.timestamp(), proposal.id))


def accept(proposal_id: str, *, scope: str | None = None, project: PathLike | None = None) -> Plan:
    """Save it as a check in `grudgelab.toml`, and enforce it. Gives the plan that was applied.

    By default it joins the first guard there is of project, local and user.
    """
    folder = project_folder(project)
    path = _find(proposal_id, folder)
    proposal, places = _load(path), [site for site in sites(folder, scope) if site.is_possible]
    if not places:
        raise InputError(NO_PROJECT)
    if obstacle := why_no_hook(proposal.predicate):
        raise InputError(f"{path}: {obstacle}")
    site = next((site for site in places if site.rules_file.exists()), places[0])
    site.rules()  # A guard that cannot be read is refused before anything is written.
    request = Request(project=None if site.scope is Scope.USER else str(folder))
    saved = Corrector(request).add_check(proposal.predicate, proposal.text, None)
    now = refreshed(site, named=[saved])
    check = next(
        rule
        for rule in now.candidates.rules
        if Path(rule.file) == saved and rule.predicate == proposal.predicate
    )
    rules = now.rules | {check.rule_id: check.for_site(site, "block", proposal.violations)}
    notes = [f"Saved to {saved}, so audits check it too.", *map(str, now.drift)]
    if not any(settings.is_installed(agent, site) for agent in AGENTS):
        notes.append("No agent has the hook yet. Run `grudgelab guard setup`.")
    plan = plan_of("accept", {site: list(rules.values())}, notes)
    plan.apply()
    _delete(path)
    return plan


def reject(proposal_id: str, *, project: PathLike | None = None) -> str:
    """Delete it, even if it cannot be read. Gives its whole id."""
    path = _find(proposal_id, project_folder(project))
    _delete(path)
    return path.stem


def _folder(project: Path) -> Path:
    return Site(project, Scope.PROJECT).rules_file.with_name("pending")


def _find(start: str, project: Path) -> Path:
    paths = sorted(_folder(project).glob("*.json"))
    found = [path for path in paths if start and path.stem.startswith(start)]
    if len(found) != 1:
        waiting = ", ".join(path.stem for path in paths) or "none"
        raise InputError(f"{start!r} is not the id of one proposal. Waiting: {waiting}.")
    return found[0]


def _load(path: Path) -> Proposal:
    try:
        text = (changes.read(path) or "").removeprefix("\ufeff")
        if msgspec.json.decode(text, type=dict).get("version") != VERSION:
            raise InputError(f"{path}: is not a proposal of version {VERSION}. Upgrade grudgelab.")
        return msgspec.json.decode(text, type=Proposal)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: is not a proposal: {error}. Reject it.") from error


def _delete(path: Path) -> None:
    changes.apply([Change(path, changes.read(path), None, generated=True)])
