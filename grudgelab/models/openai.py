"""OpenAI's chat completions, which llama.cpp, Ollama, vLLM and most hosts speak too."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from grudgelab.models.endpoint import Endpoint
from grudgelab.models.failures import ModelError, briefly
from grudgelab.models.prompts import Call


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


@dataclass(frozen=True)
class Compatible:
    model: str
    endpoint: Endpoint
    sampling: ClassVar[dict[str, int]] = {"temperature": 0, "max_tokens": 2048}

    @property
    def destination(self) -> str:
        return self.endpoint.url

    def complete(self, call: Call) -> str:
        form = {"name": "answer", "strict": True, "schema": call.schema}
        body = {
            "model": self.model,
            "messages": [{"role": "system", "content": call.system}, *call.messages],
            "response_format": {"type": "json_schema", "json_schema": form},
            **self.sampling,
        }
        headers = {"authorization": f"Bearer {self.endpoint.key}"} if self.endpoint.key else {}
        choice = self.endpoint.post("/chat/completions", headers, body, _Completion).choices[0]
        if choice.message.refusal:
            raise ModelError(f"The model refused: {briefly(choice.message.refusal)}")
        if choice.finish_reason in ("length", "content_filter"):
            raise ModelError(f"The answer was cut off ({choice.finish_reason}).")
        return choice.message.content or ""


class OpenAI(Compatible):
    # Its reasoning models refuse `temperature` and `max_tokens`, and think within this limit.
    sampling: ClassVar[dict[str, int]] = {"max_completion_tokens": 8192}
