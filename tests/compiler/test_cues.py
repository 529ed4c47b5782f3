"""An idiom is tried only on text that holds its cues, so no match may lack them."""

import re

from hypothesis import given
from hypothesis import strategies as st

from grudgelab.rules.compiler.cues import cues

REGEXES = st.recursive(
    st.sampled_from(["run", "tests?", "it's", " ", r"\w", "[ab]", "§c"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}{}", "{}|{}", "({}){}", "(?:{})?{}", "(?:{}){{0,2}}{}", "{}(?!{}x)"]),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(REGEXES, st.lists(st.sampled_from(["run", "test", "s", "it's", " ", "a", "§c"])))
def test_every_match_holds_a_cue(regex, words):
    text = "".join(words)
    if re.search(regex, text):
        assert all(any(cue in text for cue in choice) for choice in cues(regex))


def test_the_cues_are_the_needed_words_longest_first():
    assert cues("(?:please )?do (?:commits?|pushes) now") == [["commit", "pushes"], ["now"], ["do"]]
