"""Compiles the prose of an instruction file to predicates, and abstains when it is unsure.

blocks      markdown as headings, bullets, rows and fences
tokens      words and code spans, tagged from the lexicon in data/*.toml
idioms      turns of phrase, put plainly; `cues` picks the ones worth trying
clauses     mood, body and linked parts, cut by `splitting` and `brackets`; `context`, `sentences`
            and `antecedents` fill the gaps
deeds       verb, objects and places; `things` finds what a run of words names
meaning     one clause as checks, through `bans` (with `limits`), `choices`, `habits`, `duties`
            (with `steps`, `moments`) and `formats` (with `naming`, `prefixes`, `headers`)
listings    checks that a whole list states
reading     a block's checks together, with their `remedies` and `exceptions`
passages    which stretch of a block is one rule
document    the rules of a whole file
"""

from grudgelab.rules.compiler.document import compile_rules

__all__ = ["compile_rules"]
