"""What the headings, lead-ins and labels above a rule say it is about."""

from msgspec import Struct

from grudgelab.rules.compiler.knowledge import languages, tools
from grudgelab.rules.compiler.literals import is_command, is_path, with_slashes
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.tokens import Tokens, spell

LONGEST_LABEL = 8


class Topic(Struct, frozen=True):
    language: str | None = None
    paths: tuple[str, ...] = ()
    tests: bool = False
    area: str | None = None
    """A kind of source file, such as migrations."""
    channel: str | None = None
    """Where text goes: commit messages, replies, code."""
    branches: bool = False
    doubt: str | None = None
    """Words that limit the rules to a situation that no transcript shows."""


def narrow(topic: Topic, label: Tokens) -> Topic:
    words = meaningful(label)
    if len(words) > LONGEST_LABEL:
        return topic
    # "Testing and Linting" holds rules on either, so it limits none of them.
    single = [] if any(token["join"] for token in label) else words
    named = {token["files"] or token.text.lower() for token in single}  # "Python" is a program too.
    known = languages().files
    # Under "CSS" or "Tailwind", rules are about markup as much as about stylesheets.
    named -= {"css"}
    language = next((name for name in known if name in named and known[name].identifiers), None)
    # "Router rules (app/routers)", but not "Frontend (TypeScript/React)".
    shown = [name for t in words if t["rubric"] for name in t.gloss if name.text.islower()]
    spans = (each.text for each in (*words, *shown) if each["literal"] == "code" or each in shown)
    paths = tuple(with_slashes(text) for text in spans if is_path(text) and not is_command(text))
    names = [token for token in words if not token["noun"]]
    on_branch = bool(names) and all(token.text.lower() in tools().branch for token in names)
    return Topic(
        language=language or topic.language,
        paths=paths or topic.paths,
        tests=topic.tests or "tests" in named,
        area=_area(single) or topic.area,
        channel=_channel(words, topic.channel),
        branches=(
            any(token["shape"] == "branch" or token["noun"] == "branch" for token in words)
            and not any(token["area"] for token in words)
        )
        or (
            topic.branches
            and all(t["shape"] or t["form"] or t["mood"] or t["verb"] == "use" for t in words)
        ),
        doubt=spell(label)
        if on_branch or ("git" not in named and any(token["narrowing"] for token in single))
        else topic.doubt,
    )


def _channel(words: Tokens, outer: str | None) -> str | None:
    named = [token["channel"] or ("commit" if token.text == "git" else None) for token in words]
    inner = next(filter(None, named), outer)
    return outer if (outer, inner) == ("review", "comments") else inner


def _area(words: Tokens) -> str | None:
    """ "Frontend (React)" and "Migration rules" name one. "Service accounts" does not."""
    areas = [name for token in words if (name := token["area"])]
    rest = [token for token in words if not token["area"]]
    is_title = all(t["rubric"] or t["files"] or t["literal"] or t.text.isdigit() for t in rest)
    return areas[0] if len(areas) == 1 and is_title and languages().area[areas[0]].heads else None
