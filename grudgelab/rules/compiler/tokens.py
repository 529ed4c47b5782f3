"""Stage 2: inline markdown as tokens, each with the roles that the lexicon allows it."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grudgelab.rules.compiler.knowledge import constructs, identifiers, libraries, tools
from grudgelab.rules.compiler.lexicon import Roles, lexicon, normalise

_BARE = {"literal": "bare"}

_PIECE = re.compile(
    r"""``[ ]?(?P<long_code>.{1,300}?)[ ]?`` | `(?P<code>[^`]+)`
    | ["“](?P<quote>[^"“”]{1,300})["”] | (?<!\w)'(?P<short_quote>\w(?:[^']|'(?=\w)){0,80})'(?!\w)
    | (?<=:\ )(?P<template>[\[<][^`\n]{0,80}[>\]]:?\ <[^`\n]{1,40}>$)
    | (?P<slotted>(?<=\s)[\w/-]{1,30}<[a-z][\w-]{0,40}>(?:[\w/-]|<[\w-]{1,40}>)*)
    | (?P<markup>\]\([^()\s]{0,500}\) | </?[A-Z_]{2,40}>)
    | (?P<break>[;—\u2013→] | (?<=\s)(?:--?|[-=]>)(?=\s) | (?<=`\s)(?:✅|\#(?=\s)))
    | (?P<word>(?i:e\.g\.|i\.e\.|vs\.) | etc\.(?=,|\ [a-z]) | (?<=\s)\.(?=\s|$)
        | (?<=\s)(?:>(?=\s)|\*(?=[\s.,;]|$))
        | [❌🚫⛔≤&] | <=?(?=\s?\d)
        | (?:\*\.|\.{1,2}|!)?[\w/~@\#$-](?:[\w/~@\#$=+-]|[.:'\u2019](?=[\w/]))*(?:\(\))?)
    | (?P<stop>[.!?]) | (?P<colon>:) | (?P<comma>,) | (?P<open>\() | (?P<close>\))""",
    re.X,
)
_LITERALS = dict.fromkeys(("long_code", "code", "template", "slotted"), "code") | {
    "quote": "quote",
    "short_quote": "quote",
}
_ARGUMENT = re.compile(r"[.*]|[0-7]{3}|(?:-|\./).*")
_STARTERS = ("pnpm", "npx", "yarn", "bunx", "uvx")
_TAKES_TASK = (["make"], ["npm", "run"], ["pnpm", "run"], ["bun", "run"])
_NOT_ENGLISH = re.compile(r"^--?[A-Za-z]|^[.@!]\w|\w[._]\w|[a-z]:[a-z]|/|\(\)$|^\*\.")


class Token(Struct, frozen=True):
    text: str
    start: int
    roles: Roles
    """From the lexicon, or `literal` (code, quote, bare), or `mark` for punctuation."""
    gloss: tuple["Token", ...] = ()
    """Literals in brackets after it: "secrets (`.env`, `*.pem`)"."""

    def __getitem__(self, role: str) -> str | None:
        return self.roles.get(role)


Tokens = Sequence[Token]


def code_span(text: str) -> Token:
    return Token(text, 0, {"literal": "code"})


def spell(tokens: Tokens) -> str:
    return " ".join(token.text for token in tokens).replace(" ,", ",")


def tokenise(source: str) -> list[Token]:
    return tag(list(split_pieces(source)))


def tag(pieces: Tokens) -> list[Token]:
    """Join words into phrases and commands, and give them their roles."""
    tokens: list[Token] = []
    position = 0
    while position < len(pieces):
        token, position = _next_token(pieces, position, tokens[-2:])
        tokens.append(token)
    return tokens


def _expects_name(before: Tokens) -> bool:
    """Whether "make" or "Read" would be a name here, and not a verb."""
    if not before:
        return False
    last = before[-1]
    if last["join"] in ("or", "comma"):
        return before[0]["literal"] == "bare"
    if last.text == ">":
        return True
    return last["verb"] in ("run", "use") or last["link"] == "rather" or last["mood"] == "prefer"


def split_pieces(source: str) -> Iterator[Token]:
    """Literals and marks with their roles, and words with none yet."""
    for match in _PIECE.finditer(source.replace("\N{NON-BREAKING HYPHEN}", "-")):
        kind, start = match.lastgroup or "", match.start()
        if kind in _LITERALS:
            yield Token(match[kind].strip() or match[0], start, {"literal": _LITERALS[kind]})
        elif kind == "word":
            yield from (Token(text, start, {}) for text in _words(match[0]))
        elif kind == "comma":
            yield Token(",", start, {"join": "comma"})
        elif kind != "markup":
            yield Token(match[0], start, {"mark": kind})


def _words(text: str) -> list[str]:
    """Undo `_emphasis_`, drop articles and read "npm/yarn" as a choice."""
    known = lexicon()
    if normalise(text.strip("_")) in known.phrases or text.strip("_") in tools().programs:
        text = text.strip("_")
    if text.lower() in known.articles or not text.strip("_"):
        return []
    parts = re.split(r"[/+]", text.lower())
    if (
        len(parts) > 1
        and normalise(text) not in known.phrases
        and (
            tools().programs.issuperset(parts)
            or all(part in identifiers() or part in constructs() for part in parts)
            or all(
                {"act", "verb", "activity", "branch", "channel", "text", "construct"}
                & known.phrases.get(part, {}).keys()
                for part in parts
            )
        )
    ):
        return (" and " if "+" in text else " / ").join(parts).split()
    return [text]


def _next_token(pieces: Tokens, position: int, before: Tokens) -> tuple[Token, int]:
    first = pieces[position]
    roles, end = _longest_phrase(pieces, position)
    if first.roles and not roles:
        return first, position + 1
    following = pieces[position + 1].text if position + 1 < len(pieces) else ""
    tool = first.text[0].upper() + first.text[1:]
    if tool in tools().agent_tools and (
        following == "tool" or (tool == first.text and _expects_name(before))
    ):
        return Token(tool, first.start, _BARE), position + 1
    name = tools().alias.get(first.text.lower(), first.text.lower())
    if name in tools().programs or (not roles and name.isalpha() and following.startswith("--")):
        arguments = _arguments(pieces, position)
        command_end = position + 1 + len(arguments)
        if command_end >= end and _is_program(first.text, name, before, following):
            return Token(" ".join([name, *arguments]), first.start, _BARE), command_end
    if not roles and "." in name and first.text.removesuffix("s") in identifiers():
        return Token(first.text.removesuffix("s"), first.start, _BARE), end
    if not roles and name in libraries() and _expects_name(before):
        return Token(name, first.start, _BARE), end
    if not roles and _is_literal(first.text):
        roles = _BARE
    return Token(" ".join(map(_as_written, pieces[position:end])), first.start, roles), end


def _as_written(piece: Token) -> str:
    return f"`{piece.text}`" if piece["literal"] == "code" else piece.text


def _is_program(written: str, name: str, before: Tokens, following: str) -> bool:
    if name not in tools().programs:
        return _expects_name(before)
    if _expects_name(before) or following.startswith(("-", "/")):
        return True
    if written.istitle() and "files" in lexicon().phrases.get(name, {}):
        return False  # "Python modules" names the language.
    # "No Docker" tells what the project is made of.
    is_product = written.istitle() and any(token["mood"] == "no" for token in before[-1:])
    return not is_product and name not in tools().ambiguous


def word(text: str) -> Token:
    """A word that a rule implies but does not say."""
    return Token(text, 0, lexicon().phrases[text])


def as_list(join: str, tokens: Tokens) -> list[Token]:
    """With a joining word between them, as in "a or b or c"."""
    return [each for token in tokens for each in (word(join), token)][1:]


def _longest_phrase(pieces: Tokens, position: int) -> tuple[Roles, int]:
    phrases = lexicon().phrases
    found: tuple[Roles, int] = {}, position + 1
    phrase = ""
    while position < len(pieces):
        piece = pieces[position]
        if piece.roles and piece["literal"] != "code":
            break
        phrase += normalise(_as_written(piece)).strip()
        if phrase not in phrases:
            break
        position += 1
        if phrases[phrase]:
            found = phrases[phrase], position
        phrase += " "
    return found


def _arguments(pieces: Tokens, program: int) -> list[str]:
    """The rest of a command that is written without backticks."""
    shouted = pieces[program].text.isupper()
    arguments: list[str] = []
    for position in range(program + 1, len(pieces)):
        text = pieces[position].text
        # In "GIT ADD -A", the flag's case is its own.
        text = text.lower() if shouted and not re.fullmatch("-.", text) else text
        is_task = [pieces[program].text, *arguments] in _TAKES_TASK and normalise(
            text
        ) not in lexicon().phrases
        is_task |= not arguments and pieces[program].text in _STARTERS and text in tools().programs
        is_argument = is_task or text in tools().subcommands or _ARGUMENT.fullmatch(text)
        if pieces[position].roles or not is_argument:
            break
        arguments.append(text)
    return arguments


def _is_literal(text: str) -> bool:
    return (
        text in identifiers()
        or text in libraries()
        or text in tools().agent_tools
        or bool(_NOT_ENGLISH.search(text))
    )


def starts_with(command: str, prefix: str) -> bool:
    return f"{command} ".startswith(f"{prefix} ")
