"""Seeing to it that the process ends, even if an agent has left a thread that never will."""

import os
import sys
import threading
from contextlib import suppress

_PATIENCE_SECONDS = 2


def exit_soon(code: int) -> None:
    """Python waits for pool threads as it exits, so one hung call would hold a CI job for good."""
    if threading.active_count() == 1:
        return
    with suppress(OSError):
        sys.stdout.flush()
    deadline = threading.Timer(_PATIENCE_SECONDS, os._exit, [code])
    deadline.daemon = True
    deadline.start()
