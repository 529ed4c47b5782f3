"""Planning a setup, and its undoing."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from grudgelab.adherence import auditing
from grudgelab.adherence.audit import Audit
from grudgelab.errors import InputError
from grudgelab.guard.choosing import Wishes, as_mode, choose
from grudgelab.guard.hook.rulebook import GuardRule
from grudgelab.guard.installing import agents as known
from grudgelab.guard.installing import settings
from grudgelab.guard.installing.agents import AGENTS, CLAUDE, Agent
from grudgelab.guard.installing.changes import Change, read
from grudgelab.guard.installing.ignoring import with_ignored
from grudgelab.guard.installing.plan import Plan, guarded, real, rule_changes
from grudgelab.guard.refreshing import refreshed
from grudgelab.guard.site import NO_PROJECT, PathLike, Scope, Site, as_scope, project_folder, sites
from grudgelab.guard.switches import switched_off
from grudgelab.rules.finding import named_files
from grudgelab.transcripts.locating import Paths, as_paths

_NO_RULES = "By default it takes the broken rules and the admitted Scars. Try --all-rules."


def plan_setup(
    audit: Audit | None = None,
    *,
    agents: str | Iterable[str] | None = None,
    scope: str | None = None,
    rule: str | Sequence[str] = (),
    all_rules: bool = False,
    mode: str | None = None,
    scars: Paths = None,
    statusline: bool = False,
    project: PathLike | None = None,
) -> Plan:
    """Add rules to the guard, and the hook to each agent. What the guard already holds stays.

    audit: shows which rules were broken. By default, one of the whole history.
    agents: ids such as "claude,codex". By default, those that are detected.
    scope: "project", "local" or "user". By default the first, or "local" if all rules are personal.
    rule: ids or words, in place of the violated rules and the admitted Scars.
    mode: "block", "warn" or "off", for the rules that are chosen.
    scars: files or folders of Scars, besides the project's `scars/`.
    statusline: also take Claude Code's status line, if it is free.
    """
    folder = project_folder(project)
    chosen = known.detect(folder) if agents is None else known.named(agents)
    if not chosen:
        raise InputError("Found no coding agent on this machine. Name yours with --agents.")
    if rule and all_rules:
        raise InputError("Give --rule or --all-rules, not both.")
    site = Site(folder, as_scope(scope or Scope.PROJECT))
    if not site.is_possible:
        raise InputError(NO_PROJECT)
    audit = audit or auditing.audit()
    wishes = Wishes(
        [rule] if isinstance(rule, str) else rule, all_rules, as_mode(mode) if mode else None
    )
    rules, notes = _rules(site, audit, wishes, as_paths(scars) or ())
    if not rules and scope is None:
        site = Site(folder, Scope.LOCAL)
        rules, notes = _rules(site, audit, wishes, as_paths(scars) or ())
    if not rules:
        advice = "" if all_rules else f" {_NO_RULES}"
        raise InputError("\n".join([f"There is nothing to enforce.{advice}", *notes]))
    files = {agent: path for agent in chosen if (path := settings.file_for(agent, site))}
    unplaced = [f"Left out {a.name}: it has no local settings." for a in chosen if a not in files]
    if not files:
        raise InputError(" ".join([*unplaced, "Use --scope project or user."]))
    changes = rule_changes(site, rules)
    for agent, path in files.items():
        change = _install(agent, site, path, rules, statusline)
        changes.append(change)
        notes += _remarks(agent, site, change, rules, statusline)
    personal = [site.rules_file, *files.values()]
    ignoring = with_ignored(folder, personal) if site.scope is Scope.LOCAL else None
    ids = [agent.id for agent in files]
    return Plan("setup", real([*changes, ignoring]), guarded(site, rules), ids, unplaced + notes)


def _rules(
    site: Site, audit: Audit, wishes: Wishes, scars: Sequence[Path]
) -> tuple[list[GuardRule], list[str]]:
    named = audit.request.rules or ()
    now = refreshed(site, audit.request.claude_dir, named, scars)
    given = {file.path for file in named_files(named)[0]}
    places = [os.path.abspath(place) for place in scars]
    given |= {r.file for r in now.candidates.rules if r.file.startswith(tuple(places))}
    rules, notes = choose(site, now, audit, replace(wishes, named_files=frozenset(given)))
    unread = [audit.problem] if audit.problem and not (wishes.rule or wishes.all_rules) else []
    remarks = [*unread, *audit.notes, *now.candidates.notes, *map(str, now.drift), *notes]
    return list(rules.values()), list(dict.fromkeys(remarks))


def _install(
    agent: Agent, site: Site, path: Path, rules: Sequence[GuardRule], statusline: bool
) -> Change:
    if agent.enforced:
        return settings.with_hook(agent, site, path, status_line=statusline and agent is CLAUDE)
    return settings.with_advice(agent, site, path, rules)


def _remarks(
    agent: Agent, site: Site, change: Change, rules: Sequence[GuardRule], statusline: bool
) -> list[str]:
    if not agent.enforced:
        told = f"{settings.advice(rules)[1]} of the {len(rules)} rules"
        return [f"{agent.name} is only advised: it is told {told}, and nothing is blocked."]
    notes = switched_off(agent, site.project)
    if agent.next_step and change.before != change.after:
        notes.append(agent.next_step)
    if statusline and agent is CLAUDE and settings.has_other_status_line(site):
        notes.append(
            "Your status line stays. To add ours, call `grudgelab guard statusline` in it."
        )
    return notes


def plan_uninstall(
    *,
    agents: str | Iterable[str] | None = None,
    scope: str | None = None,
    project: PathLike | None = None,
) -> Plan:
    """Take out what setup put in, and nothing else. Scars, checks and the log of blocks stay.

    By default for every agent, in this project: the user's guard goes only with `scope="user"`.
    """
    folder = project_folder(project)
    chosen = AGENTS if agents is None else known.named(agents)
    changes: list[Change | None] = []
    removed, notes = set(), []
    for site in sites(folder, scope):
        installed = [agent for agent in AGENTS if _holds_ours(agent, site)]
        if site.scope is Scope.USER and scope is None:
            notes += ["Your own guard stays. To remove it, give --scope user."] * bool(installed)
        elif site.is_possible:
            files = {a: p for a in installed if a in chosen and (p := settings.file_for(a, site))}
            removed |= {agent.id for agent in files}
            # With no hook installed, the rules go only if every agent was meant.
            is_last = len(files) == len(installed) if installed else len(chosen) == len(AGENTS)
            changes += _removals(site, files, is_last=is_last)
    return Plan("uninstall", real(changes), (), sorted(removed), notes)


def _holds_ours(agent: Agent, site: Site) -> bool:
    """One agent's broken settings do not stand in the way of another's."""
    try:
        return settings.is_installed(agent, site)
    except InputError:
        return True


def _removals(site: Site, files: dict[Agent, Path], *, is_last: bool) -> list[Change | None]:
    found = [settings.without_ours(agent, site, path) for agent, path in files.items()]
    if is_last:  # The modes are the user's choices, so this file does get a backup.
        found.append(Change(site.rules_file, read(site.rules_file), None))
    gone = [change.path for change in found]
    return [*found, with_ignored(site.project, (), gone) if site.scope is Scope.LOCAL else None]
