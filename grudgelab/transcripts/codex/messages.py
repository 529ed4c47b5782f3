"""Finding the person's own words, and the rules, among the messages that have the user's role."""

import re

from grudgelab.events.model import Event, Guidance, Place, Prompt, UserCommand, with_image

_CLIENT_TEXT = re.compile(
    r"<(?:\w+_(?:context|instructions|notification|reminder|plugins|warning)|user_action"
    r"|turn_aborted|hook_prompt|image|external_\w+)\b|</image>"
    r"|Warning: (?:apply_patch was|The maximum number|Your account)"
    r"|Another language model started to solve"
)
_RULES = re.compile(r"(?:# AGENTS\.md instructions[^\n]*\s*<INSTRUCTIONS>|<user_instructions>)")
_RULES_END = re.compile(r"</(?:INSTRUCTIONS|user_instructions)>\s*$")
# Some versions append sections of their own, whose bullets are not the user's rules.
_APPENDED = re.compile(
    r"\n## (?:Skills\n+(?:A skill is a set of|These skills are discovered)"
    r"|JavaScript REPL \(Node\)\n|Plugins\n+A plugin is)"
)
_FOLDER = re.compile(r"<cwd>(.*?)</cwd>|Current working directory: (.*)")
_COMMAND = re.compile(r"<command>\n?(.*?)\n?</command>", re.DOTALL)
_AFTER_IDE_CONTEXT = "## My request for Codex:"


def rules_in(text: str) -> str | None:
    found = _RULES.match(text)
    return own_rules(_RULES_END.sub("", text[found.end() :])) if found else None


def own_rules(text: str) -> str:
    return _APPENDED.split(f"\n{text}", 1)[0].lstrip("\n")


def folder_in(environment: str) -> str | None:
    found = _FOLDER.search(environment)
    return found[1] or found[2] if found else None


def user_event(event_id: str, at: Place, texts: list[str], has_image: bool) -> Event | None:
    own = (text for text in texts if not (_CLIENT_TEXT.match(text) or _RULES.match(text)))
    text = "\n".join(own).strip()
    if text.startswith("<user_shell_command>"):
        return UserCommand(event_id, at, found[1]) if (found := _COMMAND.search(text)) else None
    if text.startswith("<skill>"):
        return Guidance(event_id, at, text)
    if text.startswith("# ") and _AFTER_IDE_CONTEXT in text:
        text = text.partition(_AFTER_IDE_CONTEXT)[2].strip()
    return Prompt(event_id, at, with_image(text, has_image)) if text or has_image else None
