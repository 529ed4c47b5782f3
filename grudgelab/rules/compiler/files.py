"""Deeds on files, as actions."""

import re
from collections.abc import Iterable

from msgspec import structs

from grudgelab.predicates.syntax import (
    Action,
    Actions,
    Condition,
    Name,
    Operator,
    Regex,
    Term,
    Verb,
)
from grudgelab.rules.compiler.deeds import Deed
from grudgelab.rules.compiler.errors import UnclearError, unread
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import FILE_VERBS, is_path, is_suffix, sort_of, with_slashes
from grudgelab.rules.compiler.roles import is_filler
from grudgelab.rules.compiler.things import Thing
from grudgelab.rules.compiler.tokens import Tokens, word
from grudgelab.rules.compiler.topics import Topic


def file_group(name: str) -> tuple[Term, ...]:
    files = languages().files[name]
    return (Name(files.group),) if files.group else files.globs


def globs_of(thing: Thing) -> tuple[Term, ...]:
    text = with_slashes(thing.token.text)
    if (name := thing.token["files"]) and thing.token["area"] != "named":
        return file_group(name)
    if not thing.token["literal"] or sort_of(thing, "edit") != "path":
        raise unread([thing.token])
    if family := languages().family.get(text.rstrip("*")):
        return family.globs
    if is_suffix(text):
        return (f"*{text}",)
    is_choice = thing.token["literal"] == "bare" and re.fullmatch(
        r"[A-Za-z]+/[A-Za-z]+|[A-Z]\w*(?:/[A-Z]\w*)+", text
    )
    if is_choice or not text.strip("./"):
        raise unread([thing.token])
    return (re.sub(r"<[\w-]+>|\{\w+\}", "*", re.sub(r"^\*/", "**/", text)),)


def sparing(action: Action, exempt: tuple[Term, ...]) -> Action:
    exceptions = tuple(dict.fromkeys((*action.exceptions, *exempt)))
    return structs.replace(action, exceptions=exceptions)


def folder_first(body: Tokens) -> Tokens:
    """ "The CI workflows in `.github/workflows/`" only says what the folder holds."""
    cut = next((i for i, token in enumerate(body[:-1]) if token["preposition"] == "in"), 0)
    if cut < 2 or body[0]["verb"] not in FILE_VERBS or not is_path(path := body[cut + 1].text):
        return body
    words = [
        token for token in body[1:cut] if not (is_filler(token) or token["manner"] or token["age"])
    ]
    segments = {each.removesuffix("s") for each in re.split(r"[\W_]+", path.lower())}
    kinds = {token.text.lower().removesuffix("s") for token in words if not token["descriptive"]}
    is_generated = any(token["manner"] == "generated" for token in body[1:cut])
    says_which = any(token["literal"] == "code" or token["join"] for token in words)
    if not says_which and (is_generated or (segments | languages().folder_kinds) >= kinds):
        kept = [token for token in body[1:cut] if token["age"] or token["manner"]]
        return [body[0], *kept, word("files"), *body[cut:]]
    return body


def file_actions(thing: Thing, deed: Deed) -> Actions:
    globs = globs_of(thing)
    if deed.verb in ("create", "write") and (name := thing.token["files"]):
        globs = languages().files[name].own or globs
    if deed.verb == "read" and "direct" in deed.manner:
        raise UnclearError("may be about how the code reads the file")
    only_some = "generated" in deed.manner and thing.preposition
    if only_some and thing.token.text.strip("./") in languages().source_folders:
        raise UnclearError(f"cannot tell which files in `{thing.token.text}` are generated")
    if folders := [place for place in deed.places if place is not thing]:
        globs = tuple(_inside(folder, glob) for folder in folders for glob in globs)
    elif _is_at_top(thing, deed):
        globs = (f"./{with_slashes(thing.token.text)}",)
    family = languages().family.get(thing.token.text.rstrip("*"))
    verb = Verb({"write": "create", "use": "edit"}.get(deed.verb or "use", deed.verb or ""))
    old = thing.existing or any(each.existing for each in (*deed.objects, *deed.places))
    only_old = (
        (Condition("existing", Operator.EQUALS, (True,)),) if old and verb is Verb.EDIT else ()
    )
    spared = family.exceptions if family else ()
    if deed.verb == "use":  # `/tmp` is then the system's, and not the project's own `tmp/`.
        spared = tuple(f".{glob}" for glob in globs)
    return (Action(verb, globs, spared, only_old),)


def _is_at_top(thing: Thing, deed: Deed) -> bool:
    """A glob with no inner slash matches at any depth, which is not always what is meant."""
    name = with_slashes(thing.token.text).removesuffix("/")
    if not thing.token["literal"] or "/" in name or "anywhere" in deed.manner:
        return False
    return "top" in deed.manner or (name in languages().top_folders and deed.verb != "stage")


def _inside(folder: Thing, glob: Term) -> str:
    path = with_slashes(folder.token.text)
    if folder.preposition == "in" and folder.token["files"] == "root" and isinstance(glob, str):
        return f"/{glob}"
    if folder.token["literal"] == "code" and "/" in path and re.search(r"/[\w-]+$", path):
        path += "/"
    is_folder = folder.preposition == "in" and path.endswith("/")
    if is_folder and glob == Name("anything"):
        return path
    if not is_folder or not isinstance(glob, str) or "/" in glob:
        raise unread([folder.token])
    return f"{path}**/{glob}"


def in_areas(*areas: str) -> Condition:
    return _in_any_of(languages().area[name].path for name in areas)


def in_places(areas: Tokens) -> Condition:
    known = languages().area
    return _in_any_of(
        known[name].path if (name := area.roles["area"]) in known else f"(?i)(?<![a-z]){area.text}"
        for area in areas
    )


def _in_any_of(paths: Iterable[str]) -> Condition:
    return Condition("path", Operator.HAS, tuple(map(Regex, paths)))


def under_heading(area: str) -> Condition:
    """A project may be all frontend, with no folder of that name."""
    if rival := languages().area[area].rival:
        return structs.replace(in_areas(rival), operator=Operator.LACKS)
    return in_areas(area)


def code_under(topic: Topic) -> tuple[Term, ...]:
    """Under the heading "Rust", "any code" means Rust."""
    return topic.paths or file_group(topic.language or "code")
