"""Finding the person's own words among the many records that have the user's role."""

import re

from grudgelab.events.model import Event, Guidance, Interruption, Place, Prompt

_CLIENT_TEXT = (
    *("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>"),
    *("<system-reminder>", "<ide_", "<teammate-message", "Caveat: The messages below"),
    "Stop hook feedback:",
)
_LEADING_CONTEXT = re.compile(r"(?:\s*<(system-reminder|ide_\w+)>.*?</\1>)+", re.DOTALL)
_COMMAND_PART = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)


def user_event(event_id: str, at: Place, texts: list[str], *, injected: bool) -> Event | None:
    """What the text blocks of one record amount to. `injected` marks skill and command bodies."""
    texts = [_without_context(text) for text in texts]
    text = "\n".join(text for text in texts if text and not text.startswith(_CLIENT_TEXT))
    if not text:
        return None
    if text.startswith("[Request interrupted"):
        return Interruption(event_id, at)
    if injected:
        return Guidance(event_id, at, text)
    if text.startswith(("<command-name>", "<command-message>")):
        # The client wrote the record, but the person chose the slash command and its arguments.
        return Guidance(event_id, at, " ".join(_COMMAND_PART.findall(text)), approved=True)
    return Prompt(event_id, at, text)


def _without_context(text: str) -> str:
    context = _LEADING_CONTEXT.match(text)
    return (text[context.end() :] if context else text).strip()
