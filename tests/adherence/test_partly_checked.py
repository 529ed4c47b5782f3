"""A rule whose predicate covers only some of its bans says so wherever its verdict is shown."""

import pytest
from sessions import Session, write_rules

import grudgelab as gl

PARTLY = 'partly checked: cannot check "output"'


@pytest.mark.parametrize(
    ("prose", "left_out"),
    [
        ("No emojis in code or output.", 'cannot check "output"'),
        ("No `debugger` or magic numbers.", 'cannot check "magic numbers"'),
        ("Never run `sudo`. Never run `make` twice.", 'cannot check "make twice"'),
        ("Never run `sudo`. It is dangerous.", None),
        ("No magic numbers.", None),
    ],
)
def test_what_is_left_out_is_named(tmp_path, prose, left_out):
    (rule,) = gl.read_rules(write_rules(tmp_path, prose)).results
    assert rule.left_out == left_out


def test_a_pass_is_marked_until_a_predicate_is_pinned(tmp_path):
    Session().write("a.py", "a = 1").save(tmp_path / "sessions")
    rules = write_rules(tmp_path, "No emojis in code or output.")
    audit = gl.audit(tmp_path / "sessions", rules)
    assert audit.results[0].verdict == "passed"
    assert PARTLY in audit.to_markdown().replace("\\", "")
    audit.pin("No emojis", "never say emoji")
    assert gl.audit(tmp_path / "sessions", rules).results[0].left_out is None
