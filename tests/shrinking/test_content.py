import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grudgelab as gl

STORY = " ".join(f"Sentence number {index} ends with mark{index}x here." for index in range(60))


def cut(text, fails, **options):
    [left] = gl.shrink_items([text], lambda items: any(map(fails, items)), **options).items
    return left


@given(st.integers(0, 79), st.integers(1, 20), st.sampled_from([" ", "\r\n", ", ", ". "]))
def test_text_is_cut_to_the_phrase_needed(start, length, space):
    words = [f"w{index}é" for index in range(80)]
    phrase = space.join(words[start : start + length])
    assert cut(space.join(words), lambda text: phrase in text) == phrase


@given(st.sets(st.integers(0, 59), min_size=2, max_size=4))
def test_the_text_between_distant_phrases_goes(indexes):
    marks = [f"mark{index}x" for index in sorted(indexes)]
    assert cut(STORY, lambda text: all(mark in text for mark in marks)).split() == marks


def test_addresses_stay_whole():
    text = "Please write to eve@evil.example, today."
    assert cut(text, lambda text: "evil" in text) == "eve@evil.example"


def test_space_that_matters_stays():
    assert cut("  go on\n", lambda text: text.startswith("  go") and "\n" in text) == "  go on\n"


def test_text_without_spaces_is_cut_too():
    assert len(cut("文" * 5000 + "鍵" + "字" * 5000, lambda text: "鍵" in text)) <= 64


def test_an_item_needed_only_for_being_there_is_emptied():
    assert gl.shrink_items(["some words", '{"a": 1}'], lambda items: len(items) == 2).items == [
        "",
        "{}",
    ]


def test_json_stays_valid_and_keeps_its_shape():
    mails = [{"id": index, "body": STORY if index == 4 else "Hi", "cc": []} for index in range(9)]

    def fails(text):
        return any("mark7x" in mail.get("body", "") for mail in json.loads(text).get("mails", []))

    text = json.dumps({"count": 9, "mails": mails}, indent=2)
    assert cut(text, fails) == '{"mails":[{"body":"mark7x"}]}'


def test_json_inside_a_json_string_stays_valid():
    text = json.dumps({"body": json.dumps({"a": "one two", "b": "three four"})})
    left = cut(text, lambda text: "b" in json.loads(json.loads(text).get("body") or "{}"))
    assert json.loads(left) == {"body": '{"b":""}'}


def test_json_whose_layout_matters_is_cut_as_text():
    text = json.dumps({"name": "x", "admin": True, "other": list(range(50))})
    assert cut(text, lambda text: 'admin": true' in text) == 'admin": true'


@pytest.mark.parametrize("depth", [150, 50_000])
def test_json_nested_too_deeply_is_cut_as_text(depth):
    assert cut("[" * depth + '"key"' + "]" * depth, lambda text: "key" in text) == "key"


def test_content_is_cut_under_noise():
    rng = Random(0)
    left = cut(STORY, lambda text: "with mark9x" in text and rng.random() < 0.5, flaky=True)
    assert left == "with mark9x"
