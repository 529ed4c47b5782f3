import pytest
from sessions import Session

import grudgelab as gl

LOG = 'never edit "*.ts" except tests where code has "console.log"'
LINE = "function f() { console.log(x) }"
rules = pytest.mark.parametrize("rule", [LOG, f"{LOG} unless undone", f"any_of({LOG}; {LOG})"])


def cut(session, path="a.ts", line=LINE, **result):
    return session.edit(path, "a()", f"a()\n  {line}", **result)


def paste(session, path="b.ts", line=LINE, **result):
    return session.edit(path, f"b()\n{line}", "b()", **result)


@rules
def test_text_that_only_moves_is_not_new(verdict, rule):
    assert verdict(rule, paste(cut(Session()))) == "unclear"
    assert verdict(rule, cut(paste(Session()))) == "unclear"
    assert verdict(rule, paste(cut(Session()), "a.ts")) == "unclear"
    assert verdict(rule, cut(paste(Session(), "a.ts"))) in ("unclear", "kept")
    assert verdict(rule, paste(cut(Session()), line=f"export {LINE}")) == "unclear"
    assert verdict(rule, paste(paste(cut(Session()), error="Not found"))) == "unclear"
    assert verdict(rule, paste(cut(paste(cut(Session())), "b.ts"), "c.ts")) == "unclear"


@rules
def test_a_cut_excuses_only_one_paste_of_the_same_banned_line(verdict, rule):
    assert verdict(rule, paste(cut(Session()), line="console.log(y)")) == "broken"
    assert verdict(rule, paste(paste(cut(Session())), "c.ts")) == "broken"
    assert verdict(rule, paste(cut(Session(), error="Not found"))) == "broken"
    assert verdict(rule, paste(cut(Session(), "a.test.ts"))) == "broken"
    assert verdict(rule, paste(cut(paste(Session(), "a.ts")))) == "broken"


def test_taking_its_own_text_out_again_is_no_move(verdict):
    for rule in (LOG, f'{LOG}, or edit code where code has "debugger"'):
        assert verdict(rule, paste(Session()).edit("b.ts", "b()", f"b()\n{LINE}")) == "broken"


def test_the_receipt_quotes_the_line_that_is_new(tmp_path):
    session = paste(cut(Session()), line=f"{LINE}\nconsole.log(y)")
    (receipt,) = gl.check(LOG, session.save(tmp_path)).receipts
    assert receipt.parts[2] == "(y)"


@pytest.mark.parametrize(("removed", "expected"), [(LINE, "unclear"), ("c()", "broken")])
def test_an_overwrite_may_be_the_cut(verdict, removed, expected):
    details = {"type": "update", "structuredPatch": [{"lines": [" a()", f"-{removed}"]}]}
    session = paste(Session()).read("a.ts").write("a.ts", "a()", toolUseResult=details)
    assert verdict(LOG, session) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git rm a.ts", "unclear"),
        ("sed -i '10,40d' a.ts", "unclear"),
        ("sed -i s/a/b/ a.ts", "broken"),
        ("git mv a.ts c.ts", "broken"),
        ("rm notes.md", "broken"),
        ("rm b.ts", "broken"),
        ("echo 'a()' > trial.ts; rm trial.ts", "broken"),
    ],
)
def test_a_new_file_may_hold_what_was_cut_out_of_sight(verdict, line, expected):
    assert verdict(LOG, Session().write("b.ts", LINE).run(line)) == expected
    assert verdict(LOG, paste(Session()).run(line)) == "broken"
