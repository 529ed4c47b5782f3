"""A pytest plugin that fails the run if anything was skipped. `.ci/run` switches it on."""

import pytest


def pytest_sessionfinish(session: pytest.Session) -> None:
    terminal = session.config.pluginmanager.getplugin("terminalreporter")
    if skipped := terminal.stats.get("skipped"):
        terminal.write_line(f"\nNo test may skip here, but {len(skipped)} did.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
