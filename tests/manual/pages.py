"""The examples in README.md and docs/, as a Markdown renderer finds them."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
SHELLS = ("sh", "bash", "console")
# The examples that need a test of their own. It takes all of the page's fences in that language,
# or else takes one by `example`. test_docs.py and test_shell.py run the other Python and shell.
TESTED_BY = {
    ("ablation-view.md", "python"): "headless/test_ablation_notebook.py",
    ("ablation.md", "python"): "ablation/test_commands.py",
    ("ablation.md", "toml"): "ablation/test_commands.py",
    ("adapters.md", "sh"): "manual/test_shell.py",
    ("ci.md", "yaml"): "manual/test_files.py",
    ("corrections.md", "sh"): "corrections/test_manual.py",
    ("corrections.md", "toml"): "corrections/test_manual.py",
    ("formats.md", "json"): "manual/test_files.py",
    ("gate.md", "python"): "gating/test_commands.py",
    ("gate.md", "sh"): "gating/test_commands.py",
    ("guard.md", "python"): "guard/test_whole_path.py",
    ("lint.md", "console"): "manual/test_shell.py",
    ("models.md", "python"): "models/test_manual.py",
    ("phrasings.md", "toml"): "manual/test_files.py",
    ("policies.md", "python"): "reproducing/test_reproduce.py",
    ("predicates.md", "predicate"): "predicates/test_language.py",
    ("reproducing.md", "python"): "reproducing/test_reproduce.py",
    ("rule-files.md", "yaml"): "manual/test_files.py",
    ("scars.md", "python"): "scars/test_examples.py",
    ("teams.md", "sh"): "cluster/test_manual.py",
    ("transcripts.md", "toml"): "transcripts/test_formats.py",
}


@cache
def fences(page):
    """Each one's language and text. An indented block is a fence with no language."""
    tokens = MarkdownIt().parse(PAGES[page].read_text("utf-8"))
    return [
        (token.info, token.content) for token in tokens if token.type in ("fence", "code_block")
    ]


def example(page, language):
    """The only one. A second fails the test that would have passed over it."""
    (text,) = (text for found, text in fences(page) if found == language)
    return text


def commands(page):
    """The page's shell commands in order, with their comments and continued lines."""
    found = []
    for language, text in fences(page):
        if language == "console":
            found += re.findall(r"^\$ ((?:.*\\\n)*.+)", text, re.MULTILINE)
        elif language in SHELLS:
            found += re.findall(r"(?:.*\\\n)*.+", text)
    return found
