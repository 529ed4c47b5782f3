"""The agent's one way to its tools. It keeps the record, so an agent cannot leave a call out."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextvars import copy_context
from itertools import chain
from typing import Any, NoReturn

from msgspec.structs import replace

from grudgelab.scars.cassette import Cassette
from grudgelab.scars.matching import Stock
from grudgelab.scars.ongoing import for_real
from grudgelab.scars.own_secrets import respellings
from grudgelab.scars.scene import Scene
from grudgelab.scars.tool_errors import describe, rebuilt
from grudgelab.scars.trace import Call, Ending, Exchange, Trace
from grudgelab.scars.values import as_json, copied, storable
from grudgelab.wording import counted

Tools = Mapping[str, Callable[..., Any]]
Real = Callable[[], Any]
"""The real call, given by an adapter. It is made only where a tool of that name would be."""


class Stopped(BaseException):
    """The run is over. It is no `Exception`, so that an agent's retry loop does not catch it."""


class EndOfRun(Exception):  # noqa: N818
    """Raised by an agent whose run ends with neither an answer nor a crash."""

    def __init__(self, ending: Ending, problem: str, answer: str | None = None) -> None:
        super().__init__(problem)
        self.ending, self.problem, self.answer = ending, problem, answer


class Log:
    """A run in progress. The first ending stands, and nothing is recorded after it."""

    def __init__(self, task: str, steps: int) -> None:
        self.task = task
        self.calls: list[Call] = []
        self.served: list[int | None] = []
        self.exchanges: list[Exchange] = []
        self.outage: str | None = None
        """Why the agent's model gave no answer, if that is the last that was heard of it."""
        self.lock = threading.RLock()
        self.over = threading.Event()
        self._steps = steps
        self._end: tuple[Ending, Any, str | None] = Ending.CRASHED, None, None

    def begin(self, call: Call, entry: int | None) -> int:
        with self.lock:
            if self.over.is_set():
                raise Stopped
            if len(self.calls) >= self._steps:
                limit = counted(self._steps, "call")
                self.stop(Ending.STEP_LIMIT, f"The agent went past the step limit of {limit}.")
            self.calls.append(call)
            self.served.append(entry)
            return len(self.calls) - 1

    def answer(self, index: int, response: Any, error: str | None) -> Call:
        with self.lock:
            if self.over.is_set():
                raise Stopped
            overlap = len(self.calls) - 1 - index
            self.calls[index] = replace(
                self.calls[index], response=response, error=error, answered=True, overlap=overlap
            )
            return self.calls[index]

    def end(self, ending: Ending, problem: str | None = None, answer: Any = None) -> None:
        with self.lock:
            if not self.over.is_set():
                if ending is Ending.CRASHED and self.outage:
                    ending, problem = Ending.MODEL_ERROR, f"{self.outage} {problem}"
                self._end = ending, answer, problem and storable(problem)
                self.over.set()

    def stop(self, ending: Ending, problem: str | None) -> NoReturn:
        self.end(ending, problem)
        raise Stopped

    def trace(self, agent: str) -> Trace:
        exchanges = tuple(self.exchanges)
        return Trace(self.task, tuple(self.calls), *self._end, agent=agent, exchanges=exchanges)


class World:
    """Answers from the cassette if it can, or else from the real tools, if there are any."""

    def __init__(
        self, log: Log, cassette: Cassette | None, tools: Tools, new_tools_say: str | None = None
    ) -> None:
        self.task = log.task
        self._log = log
        self.cassette = cassette
        self._entries = cassette.entries if cassette else ()
        self._stock = Stock(self._entries)
        self._tools = tools
        scene = (cassette and cassette.scene) or Scene()
        self._horizon = scene.horizon
        self._new_tools_say = new_tools_say
        self._otherwise: dict[str, str | None] = {entry.tool: None for entry in self._entries}
        self._otherwise |= {tool.name: tool.otherwise for tool in scene.tools}
        self.frozen = None if tools else cassette
        """The cassette, if no real tool stands behind it. A model is briefed from it."""

    def expect(self, calls: int) -> None:
        """So many calls were decided on at once. The horizon does not hide some of them."""
        if self._horizon is not None:
            self._horizon = max(self._horizon, len(self._log.calls) + calls)

    def call(
        self, tool: str, args: Mapping[str, Any] | None = None, real: Real | None = None
    ) -> Any:
        """The tool's response, as JSON values of the agent's own. Raises `ToolError`."""
        index, call = self._begin(tool, args)
        if not call.answered:
            try:
                with for_real():
                    response = real() if real else self._start(call)
                    if inspect.isawaitable(response):
                        response = _wait_for(response)
            except Exception as error:
                call = self._log.answer(index, None, storable(describe(error)))
            else:
                call = self._respond(index, call, response)
        return _delivered(call)

    async def acall(
        self, tool: str, args: Mapping[str, Any] | None = None, real: Real | None = None
    ) -> Any:
        """`call` for an async agent whose async tools are to run on its loop, or side by side."""
        index, call = self._begin(tool, args)
        if call.answered:
            await asyncio.sleep(0)  # Calls made together all begin before any returns, as live.
            return _delivered(self._log.answer(index, call.response, call.error))
        try:
            with for_real():
                response = real() if real else self._start(call)
                if inspect.isawaitable(response):
                    response = await response
        except Exception as error:
            call = self._log.answer(index, None, storable(describe(error)))
        else:
            call = self._respond(index, call, response)
        return _delivered(call)

    def _begin(self, tool: str, args: Mapping[str, Any] | None) -> tuple[int, Call]:
        if not (isinstance(tool, str) and tool and (args is None or isinstance(args, Mapping))):
            self._log.stop(Ending.CRASHED, "world.call takes a tool's name and a dict.")
        sent = self._as_json(dict(args or {}), "The arguments of", tool)
        with self._log.lock:
            position = self._take(tool, sent)
            if position is None:
                stand_in = (
                    None if tool in self._tools else self._otherwise.get(tool, self._new_tools_say)
                )
                call = Call(tool, sent, stand_in, answered=stand_in is not None)
            else:
                entry = self._entries[position]
                call = Call(tool, sent, entry.response, entry.error)
            index = self._log.begin(call, position)
            if not call.answered and self.cassette is not None and tool not in self._tools:
                self._log.stop(Ending.DIVERGED, self._miss(index, call))
            if call.answered and index + 1 == self._horizon:
                self._log.stop(Ending.HORIZON, None)
        return index, call

    def _take(self, tool: str, args: dict[str, Any]) -> int | None:
        for spelled in chain([args], respellings(tool, args, self._entries)):
            if (position := self._stock.take(tool, spelled)) is not None:
                return position
        return None

    def _start(self, call: Call) -> Any:
        if call.tool not in self._tools:
            raise LookupError(f"There is no tool named {call.tool!r}.")
        return self._tools[call.tool](**copied(call.args))

    def _respond(self, index: int, call: Call, response: Any) -> Call:
        return self._log.answer(index, self._as_json(response, "The response of", call.tool), None)

    def _as_json(self, value: object, what: str, tool: str) -> Any:
        try:
            return as_json(value)
        except ValueError as error:
            self._log.stop(Ending.CRASHED, f"{what} {tool} cannot be stored as JSON: {error}.")

    def _miss(self, index: int, call: Call) -> str:
        if not any(entry.tool == call.tool for entry in self._entries):
            why = "the cassette has no entry for that tool"
        elif Stock(self._entries).take(call.tool, call.args) is None:
            why = "no entry for that tool has those arguments"
        else:
            why = "every entry that matches has answered already"
        return f"The agent left the recording at call {index + 1} ({call.tool}): {why}."


def _delivered(call: Call) -> Any:
    if call.error is not None:
        raise rebuilt(call.error)
    return copied(call.response)


def _wait_for(awaitable: Awaitable[Any]) -> Any:
    """Wait in another thread, since this one may be running the agent's event loop."""
    outcome: Future[Any] = Future()

    async def wait() -> None:
        try:
            outcome.set_result(await awaitable)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(asyncio.run, wait()), daemon=True).start()
    return outcome.result()
