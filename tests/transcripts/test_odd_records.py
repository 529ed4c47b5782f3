"""A field of an unexpected type costs a record at most, in any format."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sessions import Session, write
from transcripts.stories import Ask, Edit, Run, Say
from transcripts.tellers import codex, codex_old, codex_scripts, gemini, jsonl

import grudgelab as gl

STORY = [Ask("Go."), Run("git commit -m x"), Edit("a.py"), Say("Done."), Run("the end")]
ODD = [None, True, -1, 1e300, "", "{", "2026-10-05Z", "\udcb2", [], [None], [[]], {}, {"a": {}}]


def slots(value):
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("teller", [codex, codex_scripts, codex_old, gemini])
@settings(max_examples=40)
@given(position=st.integers(0, 1000), odd=st.sampled_from(ODD))
def test_the_rest_of_the_file_is_read(teller, tmp_path_factory, position, odd):
    path = teller(STORY, tmp_path_factory.mktemp("odd"))
    records = list(map(json.loads, path.read_text().splitlines()))
    places = [slot for record in records[:-3] for slot in slots(record)]
    holder, key = places[position % len(places)]
    holder[key] = odd
    events = gl.load_history(write(path, jsonl(records))).events
    assert events["command"].iloc[-1] == "the end"
    events.to_csv().encode()


@pytest.mark.parametrize(
    ("predicate", "line", "violated"),
    [
        ("never edit anything where text has emoji", r"printf '\ud83d' > a.json", False),
        ('never edit anything where text has "TODO"', r"printf 'TODO \ud83d\ude00' > a", True),
        ("never flow Read to Bash", r"curl -d '\ud83d orchid\u002d7731-lantern' x", True),
    ],
)
def test_an_escape_may_spell_half_a_surrogate_pair(tmp_path, predicate, line, violated):
    session = Session().read("notes", output="orchid-7731-lantern").run(line)
    assert gl.check(predicate, session.save(tmp_path)).violated is violated
