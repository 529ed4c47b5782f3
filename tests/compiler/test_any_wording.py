"""Whatever the words, the compiler gives a predicate that parses, or a reason."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from grudgelab.predicates.parser import parse
from grudgelab.rules.compiler import compile_rules

VOICES = (Path(__file__).parent / "voices.txt").read_text("utf-8").splitlines()
RULES = [line[2:].split() for line in VOICES if line.startswith("- ")]
ODD_SPANS = ["`//`", "`#`", "`...`", "`;`", "`/`", "`<x>`", "`&&`", "`()`", "`[a]`", '""', "(", ")"]
WORDS = sorted({word for rule in RULES for word in rule}) + ODD_SPANS * 20
HEADINGS = ["Notes", "Commits", "Branch naming", "Never", "Before committing", "Python"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(HEADINGS),
    st.sampled_from(RULES),
    st.integers(0, 8),
    st.lists(st.sampled_from(WORDS), max_size=4),
)
def test_a_garbled_rule_gets_a_predicate_or_a_reason(heading, rule, cut, inserted):
    text = " ".join([*rule[:cut], *inserted, *rule[cut + 1 :]])
    for compiled in compile_rules(f"## {heading}\n- {text}"):
        if compiled.predicate:
            assert str(parse(compiled.predicate)) == compiled.predicate
        else:
            assert compiled.reason


def test_a_span_of_nothing_but_a_comment_mark_is_no_code_to_ban():
    (rule,) = compile_rules("Never use `//` comments.")
    assert rule.predicate is None
