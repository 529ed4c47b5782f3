"""Deeds on files, as actions."""

import re

from msgspec import structs

from grudgelab.predicates.syntax import Action, Actions, Name, Term, Verb
from grudgelab.rules.compiler.clauses import UnclearError
from grudgelab.rules.compiler.deeds import Deed, Thing, unread
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import FILE_VERBS, is_path, sort_of
from grudgelab.rules.compiler.tokens import Tokens, word


def file_group(name: str) -> tuple[Term, ...]:
    files = languages().files[name]
    return (Name(files.group),) if files.group else files.globs


def globs_of(thing: Thing) -> tuple[Term, ...]:
    text = thing.token.text
    if name := thing.token["files"]:
        return file_group(name)
    if not thing.token["literal"] or sort_of(thing, "edit") != "path":
        raise unread([thing.token])
    if family := languages().family.get(text.rstrip("*")):
        return family.globs
    if text.startswith(".") and text[1:] in languages().extensions and thing.noun == "path":
        return (f"*{text}",)
    if not text.strip("./"):
        raise unread([thing.token])
    return (text,)


def sparing(action: Action, exempt: tuple[Term, ...]) -> Action:
    """Some languages keep tests inside their source files, where no glob can spare them."""
    if action.conditions and Name("tests") in exempt and _meets_inline_tests(action):
        raise UnclearError("cannot tell the tests inside a source file from its other code")
    return structs.replace(action, exceptions=(*action.exceptions, *exempt))


def _meets_inline_tests(action: Action) -> bool:
    """By the files that it names or, if those may be in any language, by the code that it bans."""
    known = languages().files.values()
    if named := [files for files in known if files.identifiers and files.globs == action.targets]:
        return named[0].inline_tests
    banned = " ".join(str(value) for each in action.conditions for value in each.values)
    names = [name for files in known if files.inline_tests for name in files.identifiers.split()]
    return any(name.strip(".()") in banned for name in names)


def folder_first(body: Tokens) -> Tokens:
    """ "The CI workflows in `.github/workflows/`" only says what the folder holds."""
    cut = next((i for i, token in enumerate(body[:-1]) if token["preposition"] == "in"), 0)
    if cut < 2 or body[0]["verb"] not in FILE_VERBS or not is_path(path := body[cut + 1].text):
        return body
    segments = {each.removesuffix("s") for each in re.split(r"[\W_]+", path.lower())}
    *kinds, head = (token.text.lower().removesuffix("s") for token in body[1:cut])
    if head in segments and (segments | languages().folder_kinds).issuperset(kinds):
        return [body[0], word("files"), *body[cut:]]
    return body


def file_actions(thing: Thing, deed: Deed) -> Actions:
    globs = globs_of(thing)
    if deed.verb == "read" and "direct" in deed.manner:
        raise UnclearError("may be about how the code reads the file")
    only_some = "generated" in deed.manner and thing.preposition
    if only_some and languages().generated.isdisjoint(thing.token.text.split("/")):
        raise UnclearError(f"cannot tell which files in `{thing.token.text}` are generated")
    if folders := [place for place in deed.places if place is not thing]:
        globs = tuple(_inside(folder, glob) for folder in folders for glob in globs)
    family = languages().family.get(thing.token.text.rstrip("*"))
    return (Action(Verb(deed.verb or "edit"), globs, family.exceptions if family else ()),)


def _inside(folder: Thing, glob: Term) -> str:
    path = folder.token.text
    is_folder = folder.preposition == "in" and path.endswith("/")
    if not is_folder or not isinstance(glob, str) or "/" in glob:
        raise unread([folder.token])
    return f"{path}**/{glob}"
