"""Compiles the prose of an instruction file to predicates, and abstains when it is unsure.

Stage       Starts in   Gives                           With the help of
1 markdown  blocks      headings, bullets, rows, fences
2 words     tokens      words and spans, with roles     lexicon, roles, idioms, cues
3 clauses   clauses     a mood, a body and links        splitting, brackets, voice, sentences,
                                                        antecedents
            context     what a heading or label adds    topics
4 deeds     deeds       a verb, objects and places      things, literals, spans, jobs
5 checks    meaning     one clause as checks            rewording, and then one of:
              bans      "never X"                       commands, files, code, content, limits
              choices   "X, not Y"                      habits
              duties    "X before Y"                    steps, moments
              formats   messages, names and sizes       prefixes, templates, naming, headers,
                                                        lengths, homes, listings
6 rules     reading     a block's checks together       caveats, remedies, exceptions, merging,
                                                        passages
            document    the rules of a whole file

`knowledge` and `library` load data/*.toml. A stage abstains by raising `errors.UnclearError`.
"""

from grudgelab.rules.compiler.document import compile_rules

__all__ = ["compile_rules"]
