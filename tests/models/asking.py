"""A small question that tests of the client share."""

from typing import Annotated

from msgspec import Struct

import grudgelab as gl
from grudgelab.models import Message, Prompt
from grudgelab.models.prompts import at_most

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


class Word(Struct):
    word: Annotated[str, at_most(20)]


def question(text="hello"):
    return Prompt("Give one word as JSON.", (Message("user", {"text": text}),))


def local(server, name="compatible:m", **options):
    return gl.connect(name, url=server.url, **options)
