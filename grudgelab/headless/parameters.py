"""The parameters of the audit notebook, as papermill or a person may give them."""

import os
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
)

from grudgelab.adherence.request import moment
from grudgelab.errors import InputError
from grudgelab.headless.destinations import destination, discard


def _text(value: object) -> object:
    """papermill turns whatever looks like a number into one, and 1.10 cannot be had back."""
    if isinstance(value, bool | float):
        raise ValueError("should be text; with papermill, pass it with -r in place of -p")
    return str(value) if isinstance(value, int | date | os.PathLike) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _existing(path: str) -> str:
    if not os.path.exists(os.path.expanduser(path)):
        raise ValueError("no such file or folder")
    return path


def _date(text: str, info: ValidationInfo) -> str:
    name = str(info.field_name)
    try:
        moment(name, text)
    except InputError as error:
        raise ValueError(str(error).removeprefix(f"{name}: {text!r} ").rstrip(".")) from None
    return text


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


# An empty value is most often an unset variable in a CI script, so it never stands for None.
_Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
_Path = Annotated[_Text, AfterValidator(_existing)]
_Paths = Annotated[list[_Path], Field(min_length=1), BeforeValidator(_listed)]
_Date = Annotated[_Text, AfterValidator(_date)]
_Count = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
_Score = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False), BeforeValidator(_not_boolean)]


class AuditParameters(BaseModel, frozen=True, extra="forbid"):
    """The notebook's parameters cell says what each one means."""

    rules: _Paths | None = None
    transcripts: _Paths | None = None
    claude_dir: _Path | None = None
    since: _Date | None = None
    until: _Date | None = None
    project: _Text | None = None
    max_violations: _Count | None = None
    min_score: _Score | None = None
    json_out: _Text | None = None

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def __str__(self) -> str:
        lines = [f"{name} = {value!r}" for name, value in self.given.items()]
        return "\n".join(lines) or "Every parameter has its default."


def accept(values: Mapping[str, Any]) -> AuditParameters:
    """Validate, and remove an earlier run's `json_out` even if this run is then refused."""
    if (json_out := values.get("json_out")) is not None:
        discard(destination("json_out", json_out, ".json"))
    try:
        return AuditParameters.model_validate(values)
    except ValidationError as error:
        raise InputError(" ".join(_explain(**problem) for problem in error.errors())) from None


def _explain(type: str, loc: tuple[int | str, ...], msg: str, input: object, **_: object) -> str:
    name = str(loc[0])
    if type != "extra_forbidden":
        return f"{name}={input!r}: {msg.removeprefix('Value error, ').removeprefix('Input ')}."
    known = list(AuditParameters.model_fields)
    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
    return f"There is no parameter {name!r}. {hint}"
