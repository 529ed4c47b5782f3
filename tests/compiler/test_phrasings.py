"""The tables of docs/phrasings.md are true."""

from pathlib import Path

import pytest

from grudgelab.predicates.parser import parse
from grudgelab.rules.compiler import compile_rules

PAGE = (Path(__file__).parents[2] / "docs" / "phrasings.md").read_text("utf-8")


def rows(section):
    lines = PAGE.split(f"## {section}\n")[1].split("\n## ")[0].splitlines()
    table = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")][1:]
    assert table
    return [(cells[0], cells[1].strip("`")) for cells in table]


@pytest.mark.parametrize(("prose", "predicate"), rows("Compiled"))
def test_a_documented_phrasing_compiles_as_shown(prose, predicate):
    (rule,) = compile_rules(f"- {prose}")
    assert rule.predicate == predicate == str(parse(predicate))


@pytest.mark.parametrize(("prose", "kind"), rows("Left alone"))
def test_a_phrasing_documented_as_left_alone_gets_a_reason_and_no_check(prose, kind):
    (rule,) = compile_rules(f"- {prose}")
    assert (rule.kind, rule.predicate) == (kind, None)
    assert rule.reason
