"""A reader who pastes a page's commands into bash, in the working folder."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import click
import pexpect
from manual.pages import commands

SCRIPTS = sysconfig.get_path("scripts")
NOT_RUN = {
    "python3 -m venv": "It installs from PyPI.",
    "python tests/benchmarks/": "A benchmark takes minutes, and some need a history of 1 GB.",
    "--model claude": "The model is hosted, behind the reader's own login.",
}
ANSWERS = {
    "Which agents?": "\r",
    "For whom?": "\r",
    "Go ahead?": "y\r",
    "Go on?": "y\r",
    "Ctrl-C stops the server.": "\x03",
}


def is_run(command):
    return not any(words in command for words in NOT_RUN)


def environment(routes):
    """`routes` gives the port of the test's own server for each HOST:PORT in the examples."""
    hidden = ("ANTHROPIC_", "OPENAI_", "JUPYTER_", "PYTEST_")
    paths = [str(Path(__file__).with_name("rerouted")), os.environ.get("PYTHONPATH")]
    made = {name: value for name, value in os.environ.items() if not name.startswith(hidden)} | {
        "PATH": os.pathsep.join([SCRIPTS, os.defpath]),
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "EXAMPLE_ROUTES": json.dumps(routes),
        "BROWSER": "true",
        "JUPYTER_PORT": "0",
        "PROMPT_TOOLKIT_NO_CPR": "1",
        "TERM": "xterm",
    }
    # Python goes on without a sitecustomize that fails, and the examples must not.
    check = "import socket; assert socket.getaddrinfo.__name__ == '_reroute'"
    subprocess.run([sys.executable, "-c", check], env=made, check=True)
    return made


def follow(page, routes):
    """Runs each command at a terminal, and gives all that was printed.

    A command must exit 0, or as its comment says: `# exits 1`.
    """
    printed, env = "", environment(routes)
    for command in filter(is_run, commands(page)):
        code, said = _type(command, env)
        promised = re.search(r"# exits (\d+)", command)
        assert code == (int(promised[1]) if promised else 0), f"$ {command}\n{said}"
        printed += said
    return printed


def _type(command, env):
    said, answers = "", dict(ANSWERS)
    options = {"encoding": "utf-8", "timeout": 180, "dimensions": (50, 200), "use_poll": True}
    with pexpect.spawn("bash", ["-c", command], env=env, **options) as terminal:
        while terminal.expect_exact([pexpect.EOF, *answers]):
            said += terminal.before + terminal.after
            terminal.send(answers.pop(terminal.after))  # A question is redrawn as it is answered.
        said += terminal.before
        terminal.wait()
    return terminal.exitstatus, click.unstyle(said).replace("\r\n", "\n")
