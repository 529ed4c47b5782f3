"""What the notebooks' parameters are made of."""

import os
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationInfo

from grudgelab.adherence.request import moment
from grudgelab.errors import InputError
from grudgelab.transcripts.urls import has_credentials, is_url


def _text(value: object) -> object:
    """papermill turns whatever looks like a number into one, and 1.10 cannot be had back."""
    if isinstance(value, bool | float):
        raise ValueError("should be text; with papermill, pass it with -r in place of -p")
    return str(value) if isinstance(value, int | date | os.PathLike) else value


def listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else [value]


def _existing(path: str) -> str:
    if not os.path.exists(os.path.expanduser(path)):
        raise ValueError("no such file or folder")
    return path


def _without_credentials(text: str) -> str:
    if is_url(text) and has_credentials(text):
        raise ValueError("the notebook would keep its credentials; put them in the environment")
    return text


def _source(text: str) -> str:
    return _without_credentials(text) if is_url(text) else _existing(text)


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
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Path = Annotated[Text, AfterValidator(_existing)]
Paths = Annotated[list[Path], Field(min_length=1), BeforeValidator(listed)]
Source = Annotated[Text, AfterValidator(_source)]
Sources = Annotated[list[Source], Field(min_length=1), BeforeValidator(listed)]
Address = Annotated[Text, AfterValidator(_without_credentials)]
Date = Annotated[Text, AfterValidator(_date)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
Score = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False), BeforeValidator(_not_boolean)]
Positive = Annotated[Count, Field(ge=1)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_boolean)]


class Parameters(BaseModel, frozen=True, extra="forbid"):
    """A notebook's parameters cell says what each one means."""

    outputs: ClassVar[dict[str, str]] = {"json_out": ".json"}
    """The parameters that name a file to write, each with its suffix."""

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def __str__(self) -> str:
        lines = [f"{name} = {value!r}" for name, value in self.given.items()]
        return "\n".join(lines) or "Every parameter has its default."
