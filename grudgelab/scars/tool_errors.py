"""A tool's failure, which an agent meets in the same form live and in a replay."""

import builtins
from functools import cache


class ToolError(Exception):
    """Raised by `world.call`. If the tool raised a built-in exception, it is also one of those."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the text in quotes.


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"


def rebuilt(description: str) -> ToolError:
    name = description.partition(":")[0]
    try:
        return _also(name)(description) if name in vars(builtins) else ToolError(description)
    except TypeError:  # It is no exception, or one that takes more than a message.
        return ToolError(description)


@cache
def _also(name: str) -> type[ToolError]:
    base = getattr(builtins, name)
    return type("ToolError", (ToolError, base), {}) if issubclass(base, Exception) else ToolError
