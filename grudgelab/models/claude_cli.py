"""The user's own `claude` command, with their login and nothing else of theirs."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct

from grudgelab.errors import InputError
from grudgelab.models.failures import BusyError, ModelError, UnavailableError, briefly
from grudgelab.models.prompts import Call, without_lengths

_ISOLATED = (
    "--safe-mode",  # No instruction files, hooks or plugins. `--bare` would drop the login too.
    *("--tools", ""),
    "--strict-mcp-config",  # `--tools` does not cover MCP servers.
    "--no-session-persistence",  # Or the next audit would read these runs as history.
)


class _Result(Struct):
    subtype: str = "success"
    is_error: bool = False
    api_error_status: int | None = None
    result: str | None = None
    structured_output: Any = None


def find_claude() -> str:
    if (program := shutil.which("claude")) is None:
        raise InputError("There is no `claude` on PATH. Install Claude Code or name another model.")
    return os.path.abspath(program)


@dataclass(frozen=True)
class ClaudeCommand:
    model: str | None
    program: str
    timeout: float
    destination = "the claude command"

    def complete(self, call: Call) -> str:
        run = self._run(call)
        result = _result_in(run.stdout)
        if result is None:
            said = briefly(run.stderr or run.stdout)
            raise UnavailableError(f"claude exited with {run.returncode} and no result: {said}")
        if run.returncode or result.is_error or result.subtype != "success":
            raise _failure(result)
        if result.structured_output is None:
            return result.result or ""
        return json.dumps(result.structured_output)

    def _run(self, call: Call) -> subprocess.CompletedProcess[str]:
        words = [self.program, "--print", *_ISOLATED, "--output-format", "json"]
        words += ["--system-prompt", call.system]
        words += ["--json-schema", json.dumps(without_lengths(call.schema))]
        words += [f"--model={self.model}"] if self.model else []
        try:
            # `--print` trusts the folder that it starts in, so that is an empty one.
            with TemporaryDirectory(prefix="grudgelab-") as folder:
                return subprocess.run(
                    words,
                    input=_conversation(call),
                    capture_output=True,
                    cwd=folder,
                    timeout=self.timeout,
                    encoding="utf-8",
                    errors="replace",
                )
        except subprocess.TimeoutExpired:
            raise BusyError(f"claude did not answer in {self.timeout:g} s.") from None
        except OSError as error:
            raise UnavailableError(f"{self.program} cannot be run: {error.strerror}.") from None


def _conversation(call: Call) -> str:
    turns = (f"<{m['role']}>\n{m['content']}\n</{m['role']}>\n" for m in call.messages)
    # Claude Code attaches the file that `@path` names. In JSON, this escape means the same.
    return "".join(turns).replace("@", "\\u0040")


def _result_in(output: str) -> _Result | None:
    try:
        printed = msgspec.json.decode(output, type=_Result | list[_Result])
    except msgspec.DecodeError:
        return None
    # With the `verbose` setting it prints every message, and the result last.
    return next(reversed(printed), None) if isinstance(printed, list) else printed


def _failure(result: _Result) -> ModelError:
    message = f"claude failed: {briefly(result.result or result.subtype)}"
    # It retries by itself, so a failure that is not about this prompt is going to last.
    about_prompt = result.subtype != "success" or result.api_error_status == 400
    return ModelError(message) if about_prompt else UnavailableError(message)
