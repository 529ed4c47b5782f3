"""The stretches of a block that are one rule each. Only a paragraph can hold several."""

from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct, structs

from grudgelab.rules.compiler.blocks import Block, Shape
from grudgelab.rules.compiler.clauses import Clause, read_clauses
from grudgelab.rules.compiler.context import Context, has_label, is_unfinished, past_sentence
from grudgelab.rules.compiler.idioms import plainly
from grudgelab.rules.compiler.listings import listing_checks
from grudgelab.rules.compiler.reading import LONGEST_SENTENCE, Reading
from grudgelab.rules.compiler.roles import meaningful
from grudgelab.rules.compiler.splitting import split_sentences
from grudgelab.rules.compiler.tokens import Tokens, tokenise


class Passage(Struct, frozen=True):
    text: str
    line: int
    reading: Reading


def read_passages(block: Block, context: Context) -> tuple[list[Passage], Context]:
    """At least one passage, and the context of a list below the block."""
    sentences = list(split_sentences(_tokens(block)))
    starts, readings, inner, outer = [0], [Reading()], context, context
    for sentence in sentences:
        fence = block.commands if sentence is sentences[-1] else ()
        if block.shape is Shape.COMMAND:  # Its comment is the sentence.
            fence = tuple(structs.replace(command, comment="") for command in fence)
        clauses = (
            read_clauses(sentence) if sentences[1:] and len(sentence) <= LONGEST_SENTENCE else []
        )
        context = outer if has_label(clauses) else context
        alone = Reading()
        if block.shape is Shape.PARAGRAPH and readings[-1].checks:
            inner = alone.read(sentence, context, fence)
        if alone.checks:
            starts.append(block.source.rfind(" ", 0, sentence[0].start) + 1)
            readings.append(alone)
        else:
            inner = readings[-1].read(sentence, context, fence)
        context = past_sentence(context, clauses)
    if sentences and block.listed:
        readings[-1].add(listing_checks(sentences[-1], inner.topic, block.listed))
    if block.shape is Shape.COMMAND:
        return [
            Passage(f"`{block.commands[0].text}` # {block.source}", block.line, readings[0])
        ], inner
    line_starts = list(accumulate(length + 1 for length in block.line_lengths))
    ends = [*starts[1:], len(block.source)]
    return [
        Passage(
            block.source[start:end].strip(), block.line + bisect_right(line_starts, start), each
        )
        for start, end, each in zip(starts, ends, readings, strict=True)
    ], inner


def _tokens(block: Block) -> Tokens:
    if block.shape is Shape.COMMAND:
        return _rule_in_comment(tokenise(block.source))
    if block.shape is Shape.ROW:
        return tokenise(_row_as_prose(block.cells))
    return plainly(tokenise(block.source))


def _rule_in_comment(tokens: Tokens) -> Tokens:
    """A comment's "required after any edit" or "never run this". Other comments only describe."""
    if len(tokens) > LONGEST_SENTENCE:
        return ()
    rules = (clause.tokens for clause in read_clauses(tokens) if _rules_on_command(clause))
    return next(rules, ())


def _rules_on_command(clause: Clause) -> bool:
    says_run = any(token.text.lower() == "run" for token in clause.body)
    is_duty = (clause.mood == "must" or says_run) and clause.linked("before", "after")
    is_ban = clause.mood == "ban" and any(token["verb"] == "run" for token in clause.body)
    return bool(is_duty or is_ban) and is_unfinished(clause)


def _row_as_prose(cells: tuple[tuple[str, str], ...]) -> str:
    """A header such as "Never" or "Use" leads in to its cells. Otherwise a cell labels the next."""
    if any(header.lower() == "replaces" for header, _ in cells[1:]):
        cells = (("Use", cells[0][1]), *(("Not", t) for h, t in cells if h.lower() == "replaces"))
    leads = [header if _leads_in(header) else None for header, _ in cells]
    if not any(leads):
        return ": ".join(text for _, text in cells)
    parts = sorted(
        (tokenise(lead)[0]["link"] == "rather", f"{lead} {text}")
        for lead, (_, text) in zip(leads, cells, strict=True)
        if lead
    )
    labels = [text for lead, (_, text) in zip(leads[:1], cells, strict=False) if not lead]
    return ": ".join([*labels, "; ".join(text for _, text in parts)])


def _leads_in(header: str) -> bool:
    words = meaningful(tokenise(header[:40]))
    return bool(words) and all(
        token["mood"] or token["verdict"] or token["verb"] == "use" or token["link"] == "rather"
        for token in words
    )
