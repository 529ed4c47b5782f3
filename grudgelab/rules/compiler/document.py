"""The stages put together: a file's text in, its rules out."""

import hashlib
import re

from msgspec import Struct, structs

from grudgelab.predicates.syntax import AllOf
from grudgelab.rules.compiler.blocks import Block, Shape, read_blocks
from grudgelab.rules.compiler.clauses import read_clauses, split_sentences
from grudgelab.rules.compiler.context import Context, is_unfinished
from grudgelab.rules.compiler.reading import LONGEST_SENTENCE, Reading
from grudgelab.rules.compiler.tokens import Tokens, tokenise
from grudgelab.rules.model import Kind, Rule

_LONGEST_LEAD_IN = 200


class _Draft(Struct):
    text: str
    line: int
    heading: str | None
    reading: Reading


class _Frame(Struct, frozen=True):
    """What a block hands down to the blocks that it introduces."""

    context: Context = Context()
    lead_in: str = ""
    reading: Reading | None = None


def compile_rules(text: str) -> list[Rule]:
    """Every bullet, table row and paragraph of an instruction file, with a predicate if one is safe."""
    drafts: list[_Draft] = []
    frames: dict[Block, _Frame] = {}
    headings: list[Block] = []
    for block in read_blocks(text):
        while block.shape is Shape.HEADING and headings and headings[-1].level >= block.level:
            headings.pop()
        frame = frames[block.parent] if block.parent else _section(headings, frames)
        reading = Reading()
        context = _read(block, frame.context, reading)
        lead_in = _lead_in(block, context, frame)
        frames[block] = _Frame(context, lead_in, reading)
        above = (
            drafts[-1].reading
            if drafts and block.source.lower().lstrip("*_ ").startswith(("exception", "escape"))
            else frame.reading
        )
        for caveat in reading.caveats[:5] if above else ():
            above.amend(caveat)  # type: ignore[union-attr]
        if _is_rule(block, context, reading):
            heading = headings[-1].source if headings else None
            drafts.append(_Draft(_text(block, frame), block.line, heading, reading))
        if block.shape is Shape.HEADING:
            headings.append(block)
    return [_finish(draft) for draft in drafts]


def _section(headings: list[Block], frames: dict[Block, _Frame]) -> _Frame:
    """A heading's conditions cover its whole section, but its mood only the list right below it."""
    if not headings:
        return _Frame()
    context = frames[headings[-1]].context
    lead = context.lead and structs.replace(context.lead, mood=None, body=())
    return _Frame(structs.replace(context, lead=lead if lead and lead.links else None))


def _read(block: Block, context: Context, reading: Reading) -> Context:
    sentences: list[Tokens] = list(split_sentences(tokenise(block.source)))
    inner = context
    for sentence in sentences:
        fence = block.commands if sentence is sentences[-1] else ()
        inner = reading.read(sentence, context, fence)
    return inner


def _lead_in(block: Block, context: Context, frame: _Frame) -> str:
    if context.lead is None:
        return ""
    source = block.source[-_LONGEST_LEAD_IN:]
    return source if source.rstrip("*_").endswith(":") else f"{source}:"


def _is_rule(block: Block, context: Context, reading: Reading) -> bool:
    if block.shape in (Shape.HEADING, Shape.COMMAND):
        return bool(reading.checks)
    pure_lead_in = block.introduces and context.lead is not None and bool(context.lead.tokens)
    return bool(re.search(r"\w", block.source)) and (bool(reading.checks) or not pure_lead_in)


def _text(block: Block, frame: _Frame) -> str:
    if block.shape is Shape.COMMAND:
        return f"`{block.commands[0].text}` # {block.source}"
    return f"{frame.lead_in} {block.source}".strip()


def _finish(draft: _Draft) -> Rule:
    reading = draft.reading
    words = " ".join(re.sub(r"\*\*|`", "", draft.text).casefold().split())
    digest = hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]
    rule = Rule(digest, draft.text, draft.line, draft.heading, Kind.DESCRIPTION)
    if reading.checks:
        parts = tuple(check.predicate for check in reading.checks)
        predicate = parts[0] if len(parts) == 1 else AllOf(parts)
        return structs.replace(rule, kind=reading.checks[0].kind, predicate=str(predicate))
    if reading.concrete:
        reason = reading.reason or "no check fits this instruction"
        return structs.replace(rule, kind=Kind.UNRECOGNISED, reason=reason)
    if reading.instructs:
        return structs.replace(
            rule, kind=Kind.JUDGMENT, reason="names no command, file or text to look for"
        )
    return structs.replace(rule, reason="not an instruction")
