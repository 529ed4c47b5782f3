"""Counting what a whole pytest run checked, so that it is never green for checking nothing."""

from typing import Any

import pytest

from grudgelab.pytest_plugin import agent_of
from grudgelab.wording import counted

RUNS, NOTE = "scar_runs", "scar_note"

_LEFT_OUT = "scars_left_out"
_DRY_RUNS = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test", "cacheshow")
_SELECTIONS = ("keyword", "markexpr", "deselect", "lf")


class Tally:
    """It reads reports, which reach the controller of xdist from every worker."""

    def __init__(self, config: pytest.Config) -> None:
        self.left_out: set[str] = set()
        self._config = config
        self._met: set[str] = set()
        self._replayed: set[str] = set()
        self._notes: dict[str, None] = {}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # After a replay, adapted tools refuse unknown threads, which other tests may be using.
        items.sort(key=lambda item: item.get_closest_marker("scar") is not None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid.partition("::")[0].endswith(".scar.json"):
            self._met.add(report.nodeid)
        for key, value in report.user_properties:
            if key == RUNS and value:
                self._replayed.add(report.nodeid)
            elif key == NOTE:
                self._notes[str(value)] = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.left_out.update(getattr(node, "workeroutput", {}).get(_LEFT_OUT, ()))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_LEFT_OUT] = sorted(self.left_out)
        elif self._checked_nothing() and session.exitstatus in (
            0,
            pytest.ExitCode.NO_TESTS_COLLECTED,
        ):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        say = terminalreporter.write_line
        if self.left_out:
            say(f"Not run: {counted(len(self.left_out), 'Scar')}, for want of --scar-agent.")
        for note in self._notes:
            say(note, yellow=True)
        if self._checked_nothing():
            why = "none could be run" if self._met else "no *.scar.json was selected"
            say(f"FAILED: no Scar was replayed: {why}.", red=True, bold=True)

    def _checked_nothing(self) -> bool:
        option = self._config.option
        if self._replayed or not agent_of(self._config):
            return False
        if any(getattr(option, name, None) for name in _DRY_RUNS):
            return False
        # With the agent only in the settings, a run of some other tests asked for no Scar.
        narrowed = option.file_or_dir or any(getattr(option, name, None) for name in _SELECTIONS)
        return bool(option.scar_agent or self._met or not narrowed)
