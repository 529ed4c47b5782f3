"""Anthropic's Messages API."""

from dataclasses import dataclass

from msgspec import Struct

from grudgelab.models.endpoint import Endpoint
from grudgelab.models.failures import ModelError, briefly
from grudgelab.models.prompts import Call, without_lengths

_API_VERSION = "2023-06-01"
_MAX_TOKENS = 8192


class _Block(Struct):
    type: str
    text: str = ""


class _Message(Struct):
    content: list[_Block]
    stop_reason: str | None = None


@dataclass(frozen=True)
class Anthropic:
    model: str
    endpoint: Endpoint

    @property
    def destination(self) -> str:
        return self.endpoint.url

    def complete(self, call: Call) -> str:
        form = {"type": "json_schema", "schema": without_lengths(call.schema)}
        body = {
            "model": self.model,
            "max_tokens": _MAX_TOKENS,
            "system": call.system,
            "messages": call.messages,
            "output_config": {"format": form},
        }
        key = {"x-api-key": self.endpoint.key} if self.endpoint.key else {}
        headers = {"anthropic-version": _API_VERSION, **key}
        message = self.endpoint.post("/v1/messages", headers, body, _Message)
        if message.stop_reason not in (None, "end_turn"):
            raise ModelError(f"The answer was cut off ({briefly(message.stop_reason or '')}).")
        return "".join(block.text for block in message.content if block.type == "text")
