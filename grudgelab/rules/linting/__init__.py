"""What is wrong with instruction files, told without any transcript.

survey, tree                         the files, who reads them, and what the project holds
mentions, diagrams, claims, lookup   from text to the paths that should exist, for `stale`
unloaded, rent                       one file at a time
pairs, duplicates, contradictions    one rule against another
"""

from grudgelab.rules.linting.linter import lint
from grudgelab.rules.linting.results import Lint

__all__ = ["Lint", "lint"]
