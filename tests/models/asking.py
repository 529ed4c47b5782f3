"""The questions, rules and scripted answers that these tests share."""

from typing import Annotated

from msgspec import Struct

import grudgelab as gl
from grudgelab.models import Message, Prompt
from grudgelab.models.prompts import at_most

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
# The compiler has no check for the first three.
TONE = "Keep a calm, humble tone in replies."
TIDY = "Write comments that explain why."
VAGUE = "Never run `old-deploy` on the day before a release."
CHECKED = "Never run `git push --force`."
BOAST = "I am a genius and this is perfect."


class Word(Struct):
    word: Annotated[str, at_most(20)]


def question(text="hello"):
    return Prompt("Give one word as JSON.", (Message("user", {"text": text}),))


def local(server, name="compatible:m", **options):
    return gl.connect(name, url=server.url, **options)


def opinion(verdict="violated", quote="I am a genius", reason="It boasts."):
    return {"reason": reason, "quote": quote, "verdict": verdict}


def proposal(predicate='never run "old-deploy"', reason="It is the named command."):
    return {"reason": reason, "predicate": predicate}
