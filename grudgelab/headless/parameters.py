"""The parameters of the shipped notebooks, as papermill or a person may give them."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from grudgelab.errors import InputError
from grudgelab.headless.ablation_parameters import AblationParameters
from grudgelab.headless.destinations import destination, discard
from grudgelab.headless.fields import (
    Address,
    Count,
    Date,
    Number,
    Parameters,
    Path,
    Paths,
    Positive,
    Score,
    Sources,
    Text,
    listed,
)
from grudgelab.headless.trends_parameters import TrendsParameters
from grudgelab.transcripts.urls import shown


class AuditParameters(Parameters, frozen=True):
    rules: Paths | None = None
    transcripts: Sources | None = None
    claude_dir: Path | None = None
    since: Date | None = None
    until: Date | None = None
    project: Text | None = None
    cluster: Address | None = None
    max_violations: Count | None = None
    min_score: Score | None = None
    baseline: Path | None = None
    baseline_out: Text | None = None
    json_out: Text | None = None

    @model_validator(mode="after")
    def _does_not_excuse_itself(self) -> Self:
        if self.baseline and self.baseline_out:
            raise ValueError("Give baseline or baseline_out, not both")
        return self


class GateParameters(Parameters, frozen=True):
    outputs: ClassVar = {"json_out": ".json", "markdown_out": ".md", "junit_out": ".xml"}

    scars: Paths | None = None
    agent: Text | None = None
    runs: Positive | None = None
    threshold: Annotated[Number, Field(ge=0, le=1)] | None = None
    tolerate_violations: bool | None = None
    seconds: Annotated[Number, Field(gt=0)] | None = None
    steps: Positive | None = None
    changed: Annotated[list[Text], BeforeValidator(listed)] | None = None
    changed_since: Text | None = None
    ignore_changes: Annotated[list[Text], BeforeValidator(listed)] | None = None
    json_out: Text | None = None
    markdown_out: Text | None = None
    junit_out: Text | None = None

    @model_validator(mode="after")
    def _names_what_to_check(self) -> Self:
        """A pipeline that forgot its Scars must not get the demo's green result."""
        if self.given and not (self.scars and self.agent):
            raise ValueError("Give both scars and agent, or no parameter at all for the demo")
        return self


class ShrinkParameters(Parameters, frozen=True):
    outputs: ClassVar = {f"{kind}_out": f".{kind}" for kind in ("png", "svg", "pdf", "gif", "html")}

    agent: Text | None = None
    recording: Path | None = None
    predicate: Text | None = None
    fixed: Text | None = None
    task_check: Text | None = None
    content: bool | None = None
    flaky: bool | None = None
    budget: Positive | None = None
    locate: bool | None = None
    scar: Path | None = None
    note: Text | None = None
    scar_out: Text | None = None
    png_out: Text | None = None
    svg_out: Text | None = None
    pdf_out: Text | None = None
    gif_out: Text | None = None
    html_out: Text | None = None

    @property
    def search(self) -> dict[str, Any]:
        """Those that are arguments of `watch_shrink`."""
        others = {"scar", "note", "scar_out", *self.outputs}
        return self.model_dump(exclude_none=True, exclude=others)

    @model_validator(mode="after")
    def _names_one_shrink(self) -> Self:
        if self.scar and (self.search or self.scar_out):
            raise ValueError("A scar is shown as it was saved. Give it only a note and pictures")
        if self.search and not (self.agent and self.recording and self.predicate):
            raise ValueError("Give agent, recording and predicate, or none of them for the demo")
        return self


PARAMETERS: dict[str, type[Parameters]] = {
    "ablation": AblationParameters,
    "audit": AuditParameters,
    "gate": GateParameters,
    "shrink": ShrinkParameters,
    "trends": TrendsParameters,
}
"""For each notebook that can run unattended."""

Model = TypeVar("Model", bound=Parameters)


def accept(values: Mapping[str, Any], model: type[Model] = AuditParameters) -> Model:  # type: ignore[assignment]
    """Validate, and remove an earlier run's outputs even if this run is then refused."""
    for name, suffix in model.outputs.items():
        if (given := values.get(name)) is not None:
            file = destination(name, given, suffix)
            _refuse_shared(name, values)
            discard(file)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        known = list(model.model_fields)
        problems = (_explain(known, **problem) for problem in error.errors())
        raise InputError(" ".join(problems)) from None


def _refuse_shared(output: str, values: Mapping[str, Any]) -> None:
    """Removing the output would also remove an input, such as a baseline that was paid for."""

    def places(value: object) -> set[str]:
        texts = (str(item) for item in listed(value) if isinstance(item, str | os.PathLike))
        return {os.path.realpath(os.path.expanduser(text)) for text in texts if "\0" not in text}

    for name, value in values.items():
        if name != output and places(value) & places(values[output]):
            raise InputError(f"{output} and {name} name one file. Choose another name.")


def _explain(
    known: list[str], type: str, loc: tuple[int | str, ...], msg: str, input: object, **_: object
) -> str:
    why = msg.removeprefix("Value error, ").removeprefix("Input ")
    if not loc:
        return f"{why}."
    name = str(loc[0])
    if type != "extra_forbidden":
        return f"{name}={shown(input) if isinstance(input, str) else input!r}: {why}."
    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
    return f"There is no parameter {name!r}. {hint}"
