"""What the headings, lead-ins and labels above a rule say it is about."""

from msgspec import Struct, structs

from grudgelab.rules.compiler.clauses import meaningful
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import is_path
from grudgelab.rules.compiler.tokens import Tokens, spell

LONGEST_LABEL = 8


class Topic(Struct, frozen=True):
    language: str | None = None
    paths: tuple[str, ...] = ()
    tests: bool = False
    channel: str | None = None
    """Where text goes: commit messages, replies, code."""
    branches: bool = False
    doubt: str | None = None
    """Words that limit the rules to a situation that no transcript shows."""


def narrow(topic: Topic, label: Tokens) -> Topic:
    words = meaningful(label)
    if len(words) > LONGEST_LABEL:
        return topic
    groups = {token["files"] for token in words}
    if "go" in (token.text for token in words):
        groups.add("go")
    named = [
        name for name, files in languages().files.items() if name in groups and files.identifiers
    ]
    channels = {token["channel"] for token in words} - {None, "other"}
    paths = tuple(
        token.text for token in words if token["literal"] == "code" and is_path(token.text)
    )
    several = any(token["join"] for token in label)
    limited = not several and any(token["narrowing"] for token in words)
    return structs.replace(
        topic,
        language=named[0] if len(named) == 1 and not several else topic.language,
        paths=paths or topic.paths,
        tests=topic.tests or ("tests" in groups and not several),
        channel=min(channels, key=str) if channels else topic.channel,
        branches=any(token["shape"] == "branch" or token["noun"] == "branch" for token in words),
        doubt=spell(label) if limited else topic.doubt,
    )
