"""The stages put together: a file's text in, its rules out."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, structs

from grudgelab.errors import PredicateError
from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import After, AllOf, Before, Never
from grudgelab.rules.compiler.blocks import Block, Shape, read_blocks
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.context import Context, names_derived_files, under
from grudgelab.rules.compiler.exceptions import by_request
from grudgelab.rules.compiler.knowledge import check_regexes
from grudgelab.rules.compiler.lexicon import lexicon
from grudgelab.rules.compiler.library import extended_by
from grudgelab.rules.compiler.passages import Passage, read_passages
from grudgelab.rules.compiler.reading import Reading
from grudgelab.rules.model import Kind, Rule

_LONGEST_LEAD_IN = 200


class _Frame(Struct, frozen=True):
    """What a block hands down to the blocks that it introduces."""

    context: Context = Context()
    lead_in: str = ""
    reading: Reading | None = None


def compile_rules(text: str, knowledge: Mapping[str, Any] | None = None) -> list[Rule]:
    """Each bullet, row and paragraph of an instruction file, with a predicate where one is safe.

    `knowledge` adds to the data files: its "tools" table to tools.toml, and so on.
    """
    if not knowledge:
        return _compile(text)
    with extended_by(knowledge):
        lexicon()  # Reports a fault in the additions even if no rule needs them.
        check_regexes()
        return _compile(text)


def _compile(text: str) -> list[Rule]:
    found: list[tuple[Passage, str | None]] = []
    frames: dict[Block, _Frame] = {}
    headings: list[Block] = []
    previous: Block | None = None
    for block in read_blocks(text):
        while block.shape is Shape.HEADING and headings and headings[-1].level >= block.level:
            headings.pop()
        section = frames[headings[-1]] if headings else _Frame()
        frame = frames[block.parent] if block.parent else _conditions_of(section)
        passages, context = read_passages(block, frame.context)
        last = passages[-1].reading
        frames[block] = _Frame(context, _lead_in(block, context, frame), last)
        if headings and previous is headings[-1] and _only_comments(block, context, last):
            frames[block] = section
        _pass_up(passages[0].reading, frame.reading, frames[previous].reading if previous else None)
        for passage in passages:
            if _is_rule(block, context, passage):
                lead_in = frame.lead_in if passage.reading.inherits else ""
                whole = f"{lead_in} {passage.text}".strip()
                found.append(
                    (
                        structs.replace(passage, text=whole),
                        headings[-1].source if headings else None,
                    )
                )
        if block.shape is Shape.HEADING:
            headings.append(block)
        previous = block
    return [_rule(passage, heading) for passage, heading in found]


def _conditions_of(section: _Frame) -> _Frame:
    """A heading's conditions cover its whole section, but its mood only the list right below it."""
    lead = section.context.lead
    return _Frame(structs.replace(section.context, lead=under(lead.links if lead else ())))


def _only_comments(block: Block, context: Context, reading: Reading) -> bool:
    """Whether a paragraph between a heading and its list leaves the heading's mood in force."""
    if block.shape is Shape.PARAGRAPH and names_derived_files(context.label):
        return True
    turns = any(token["remedy"] or token["manner"] == "instead" for token in context.label)
    plain = not (context.lead or context.topic.doubt or reading.instructs or turns)
    return (
        block.shape is Shape.PARAGRAPH
        and plain
        and any(t["filler"] == "placeholder" for t in context.label)
    )


def _pass_up(reading: Reading, parent: Reading | None, previous: Reading | None) -> None:
    """An exception in a nested bullet, or in an "Exception:" of its own, limits the rule above."""
    for caveat in reading.caveats:
        first = caveat.tokens[0]
        is_label = first["soft"] == "exception" and first.start <= len("***")
        for above in (parent, previous if is_label and previous is not parent else None):
            if above and above.checks:
                above.amend(caveat)


def _lead_in(block: Block, context: Context, outer: _Frame) -> str:
    if context.lead is None or not context.lead.tokens:
        return outer.lead_in if context.lead else ""
    source = block.source[-_LONGEST_LEAD_IN:]
    return source if source.rstrip("*_").endswith(":") else f"{source}:"


def _is_rule(block: Block, context: Context, passage: Passage) -> bool:
    reading = passage.reading
    if block.shape in (Shape.HEADING, Shape.COMMAND):
        return bool(reading.checks) and bool(reading.instructs or block.commands or block.listed)
    only_leads_in = block.introduces and bool(context.lead and context.lead.tokens)
    return bool(reading.checks) or (not only_leads_in and bool(re.search(r"\w", passage.text)))


def _demands(check: Check) -> Sequence[Never | Before | After]:
    return by_request(check.predicate) if isinstance(check.predicate, Never) else [check.predicate]


def _rule(passage: Passage, heading: str | None) -> Rule:
    reading = passage.reading
    words = " ".join(re.sub(r"\*\*|`", "", passage.text).casefold().split())
    digest = hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]
    kind, predicate, reason = Kind.DESCRIPTION, None, None
    if parts := tuple(part for check in reading.checks for part in _demands(check)):
        kind, predicate = reading.checks[0].kind, str(AllOf(parts) if parts[1:] else parts[0])
        try:
            parse(predicate)
        except PredicateError:
            kind, predicate = Kind.UNRECOGNISED, None
            reason = "names something that the predicate language cannot state"
    elif reading.concrete:
        kind, reason = Kind.UNRECOGNISED, reading.reason or "no check fits this instruction"
    elif reading.instructs:
        kind, reason = Kind.JUDGMENT, "names no command, file or text to look for"
    else:
        reason = "not an instruction"
    left_out = reading.left_out if predicate else None
    return Rule(digest, passage.text, passage.line, heading, kind, predicate, reason, left_out)
