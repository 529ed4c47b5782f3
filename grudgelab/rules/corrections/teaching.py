"""Compiling with what a corrections file's `[knowledge]` table teaches."""

from collections.abc import Iterable

from grudgelab.errors import InputError
from grudgelab.rules.corrections.model import Corrections
from grudgelab.rules.model import Rule


def teacher_among(governing: Iterable[Corrections]) -> Corrections | None:
    """The nearest file that has knowledge."""
    return next((corrections for corrections in governing if corrections.knowledge), None)


def compile_taught(text: str, teacher: Corrections | None) -> list[Rule]:
    from grudgelab.rules.compiler import compile_rules  # Slow to import, and seldom needed twice.

    if teacher is None:
        return compile_rules(text)
    try:
        return compile_rules(text, teacher.knowledge)
    except InputError as error:
        raise InputError(f"{teacher.path}:{teacher.knowledge_line}: {error}") from error
