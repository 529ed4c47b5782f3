"""Running an agent in a thread, so that the caller gets an answer even if the agent hangs."""

import asyncio
import ctypes
import inspect
import threading
import traceback
from collections.abc import Awaitable
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

from grudgelab.scars.agents import AgentFunction
from grudgelab.scars.tool_errors import describe
from grudgelab.scars.trace import Ending
from grudgelab.scars.values import as_json
from grudgelab.scars.world import Log, Stopped, World

# Time for a stopped agent to run its `finally` blocks before the next run begins.
_GRACE_SECONDS = 0.1


def run_bounded(agent: AgentFunction, world: World, log: Log, seconds: float) -> None:
    """Return once the log has an ending."""
    thread = _AgentThread(agent, world, log)
    try:
        thread.start()
        log.over.wait(seconds)
    finally:  # Also on Ctrl-C, after which the agent must not go on calling real tools.
        log.end(Ending.TIME_LIMIT, f"The agent went past the time limit of {seconds:g} s.")
        thread.stop()


class _AgentThread(threading.Thread):
    def __init__(self, agent: AgentFunction, world: World, log: Log) -> None:
        super().__init__(name="grudgelab-agent", daemon=True)
        self._agent, self._world, self._log = agent, world, log
        self._variables = copy_context()
        self._task: asyncio.Task[Any] | None = None

    def run(self) -> None:
        with suppress(Stopped):
            try:
                self._log.end(Ending.FINISHED, answer=self._variables.run(self._answer))
            except BaseException as error:
                self._log.end(Ending.CRASHED, _crash(error))

    def _answer(self) -> Any:
        answer = self._agent(self._world)
        if inspect.isawaitable(answer):
            answer = asyncio.run(self._awaited(answer))
        if inspect.isgenerator(answer) or inspect.isasyncgen(answer):
            raise TypeError("it must return its answer, not yield it")
        try:
            return as_json(answer)
        except ValueError:
            return ascii(answer)

    async def _awaited(self, answer: Awaitable[Any]) -> Any:
        self._task = asyncio.current_task()
        return await answer

    def stop(self) -> None:
        if self._task and not self._task.done():
            with suppress(RuntimeError):  # The loop has closed meanwhile.
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)
        if self.is_alive():
            self.join(_GRACE_SECONDS)
        if self.is_alive():
            # The only way to end a busy loop. A blocked thread gets it when it next runs Python.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self.ident or 0), ctypes.py_object(Stopped)
            )
            self.join(_GRACE_SECONDS)


def _crash(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    where = f" at {Path(theirs[-1].filename).name}:{theirs[-1].lineno}" if theirs else ""
    awaited = isinstance(error, TypeError) and "await" in str(error)
    hint = " (world.call is not awaited; world.acall is)" if awaited else ""
    return f"The agent crashed{where}: {describe(error)}{hint}"
