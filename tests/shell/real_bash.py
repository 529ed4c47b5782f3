"""Real bash as an oracle. Its PATH holds only stubs, which silently log their arguments."""

import shutil
import subprocess
from pathlib import Path

from grudgelab.events.shell import UNKNOWN, read_shell

BASH = shutil.which("bash")
# `ok` always succeeds and `no` always fails; the others do as the run tells them.
STATUSES = {"ok": "0", "no": "1", "one": "$STATUS", "two": "$STATUS", "decoy": "$STATUS"}


def is_modern_bash():
    probe = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502))"
    return BASH is not None and subprocess.run([BASH, "-c", probe]).returncode == 0


class StubbedBash:
    def __init__(self, folder: Path):
        self.folder = folder
        self.stubs = folder / "stubs"
        self.stubs.mkdir()
        for name, status in STATUSES.items():
            self._stub(name, f'printf "%s\\0" {name} "$@" > "$LOG/$$"; exit {status}')
        self._stub("cat", 'IFS= read -rd "" text; printf %s "$text"')
        self._stub("bash", f'exec {BASH} --norc "$@"')

    def _stub(self, name, code):
        (self.stubs / name).write_text(f"#!{BASH}\n{code}\n")
        (self.stubs / name).chmod(0o755)

    def calls(self, line, statuses="01"):
        """The stub calls that the line makes when the stubs succeed, or when they fail."""
        log, work = self.folder / "log", self.folder / "work"
        for folder in (log, work):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for status in statuses:
            env = {"PATH": str(self.stubs), "LOG": str(log), "STATUS": status, "HOME": str(work)}
            # Every process inherits descriptor 9, so reading our pipe to its end waits for all.
            command = [BASH, "--norc", "-c", 'exec "$0" --norc -c "$1" 9>&1', BASH, line]
            subprocess.run(command, env=env, cwd=work, input=b"", capture_output=True, timeout=30)
        return {tuple(file.read_bytes().decode().split("\0")[:-1]) for file in log.iterdir()}


def calls_read(line):
    """The stub calls that our reader finds. What it leaves unknown is empty in these lines."""
    return {
        (command.program, *(arg.replace(UNKNOWN, "") for arg in command.args))
        for command in read_shell(line).commands
        if command.program in STATUSES
    }
