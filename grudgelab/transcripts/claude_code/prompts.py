"""Finding the person's own words among the many records that have the user's role."""

import re

from grudgelab.events.model import (
    Event,
    Guidance,
    Interruption,
    Place,
    Prompt,
    UserCommand,
    with_image,
)

_CLIENT_TEXT = (
    *("<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>"),
    *("<system-reminder>", "<ide_", "<teammate-message", "Caveat: The messages below"),
)
_LEADING_CONTEXT = re.compile(r"(?:\s*<(system-reminder|ide_\w+)>.*?</\1>)+", re.DOTALL)
_COMMAND_PART = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)


def user_event(
    event_id: str, at: Place, texts: list[str], *, injected: bool, has_image: bool = False
) -> Event | None:
    """What the text blocks of one record amount to. `injected` marks skill and command bodies."""
    text = with_image("\n".join(filter(None, map(_own_part, texts))), has_image)
    if not text:
        return None
    if text.startswith("[Request interrupted"):
        return Interruption(event_id, at)
    if text.startswith("<bash-input>"):
        return UserCommand(event_id, at, text[len("<bash-input>") :].partition("</bash-input>")[0])
    if injected or text.startswith("Stop hook feedback:"):  # The person set the hook up.
        return Guidance(event_id, at, text)
    if text.startswith(("<command-name>", "<command-message>")):
        # The client wrote the record, but the person chose the slash command and its arguments.
        return Guidance(event_id, at, " ".join(_COMMAND_PART.findall(text)), approved=True)
    return Prompt(event_id, at, text)


def _own_part(text: str) -> str:
    text = text.strip()
    if text.startswith("<") and (context := _LEADING_CONTEXT.match(text)):
        text = text[context.end() :].lstrip()
    return "" if text.startswith(_CLIENT_TEXT) else text
