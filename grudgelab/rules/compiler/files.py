"""Deeds on files, as actions."""

from grudgelab.predicates.syntax import Action, Actions, Name, Term, Verb
from grudgelab.rules.compiler.clauses import UnclearError
from grudgelab.rules.compiler.deeds import Deed, Thing, unread
from grudgelab.rules.compiler.knowledge import languages
from grudgelab.rules.compiler.literals import sort_of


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
