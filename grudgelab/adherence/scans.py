"""Keeping each session's scan up to date, doing only the work that is missing."""

from grudgelab.adherence.scan import Scan, scan_session
from grudgelab.adherence.store import Store
from grudgelab.adherence.workers import Job, run_scans
from grudgelab.transcripts.claude_code.layout import SessionFiles

# Results of checks that are no longer wanted are kept for a while: rules get edited back.
_SPARE_CHECKS = 200


class Scans:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._scans: dict[str, Scan] = {}

    def __getitem__(self, session: SessionFiles) -> Scan:
        return self._scans[session.key]

    def ensure(self, wanted: list[Job]) -> None:
        """Make each session's scan cover these checks."""
        jobs: list[Job] = []
        for session, checks in wanted:
            scan = self._scans.get(session.key) or self._store.get(*_entry(session), Scan)
            if scan is None:
                jobs.append((session, checks))
                continue
            self._scans[session.key] = scan
            if not checks.keys() <= scan.checks.keys():
                jobs.append((session, {k: c for k, c in checks.items() if k not in scan.checks}))
        all_checks = {session.key: checks for session, checks in wanted}
        for session, scan in run_scans(jobs):
            checks, known = all_checks[session.key], self._scans.get(session.key)
            if known and known.ids != scan.ids:  # A live session grew since it was last read.
                scan = scan_session(session, checks)
            elif known:
                spare = [key for key in known.checks if key not in checks][:-_SPARE_CHECKS]
                scan.checks = {
                    k: v for k, v in known.checks.items() if k not in spare
                } | scan.checks
            self._scans[session.key] = scan
            self._store.put(*_entry(session), scan)


def _entry(session: SessionFiles) -> tuple[str, str]:
    return f"scan {session.paths[0]}", session.stamp
