import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sessions import REFUSED, Session

import grudgelab as gl
from grudgelab.predicates.calls import Call, judge_calls
from grudgelab.predicates.parser import parse
from grudgelab.predicates.trees import text_of_tree

tools = st.sampled_from("abc")
shapes = st.builds(lambda tool: {"kind": "call_shape", "tool": tool, "args": {}}, tools)
orders = st.builds(lambda a, b: {"kind": "ordering", "before": a, "after": b}, tools, tools)
outcomes = st.sampled_from(["ok", "failed"])
trees = st.recursive(
    shapes | orders | st.builds(lambda word: {"kind": "outcome", "outcome": word}, outcomes),
    lambda parts: st.builds(
        lambda kind, some: {"kind": kind, "predicates": some[:1] if kind == "not" else some},
        st.sampled_from(["all_of", "any_of", "not"]),
        st.lists(parts, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


def by_definition(tree, names, outcome):
    """Whether the rule holds, and the calls that show it."""
    if tree["kind"] == "outcome":
        return tree["outcome"] == outcome, set()
    if tree["kind"] == "call_shape":
        found = {n for n, name in enumerate(names) if name == tree["tool"]}
        return bool(found), found
    if tree["kind"] == "ordering":
        later = (n for n, name in enumerate(names) if name == tree["after"])
        found = {n for n in later if tree["before"] not in names[:n]}
        return not found, found
    parts = [by_definition(part, names, outcome) for part in tree["predicates"]]
    if tree["kind"] == "not":
        return not parts[0][0], parts[0][1]
    holds = (all if tree["kind"] == "all_of" else any)(held for held, _ in parts)
    return holds, {n for held, found in parts if held == holds for n in found}


@given(trees, st.lists(tools, max_size=5), outcomes)
def test_any_nesting_gets_the_verdict_and_evidence_of_its_definition(tree, names, outcome):
    holds, calls = by_definition(tree, names, outcome)
    verdict = judge_calls(text_of_tree(tree), [Call(name) for name in names], outcome)
    assert (verdict.violated, bool(verdict.evidence), verdict.unclear) == (not holds, not holds, 0)
    assert set(verdict.calls) == (set() if holds else calls)


@pytest.mark.parametrize(
    ("condition", "value", "meets"),
    [
        ('under "/etc"', "//etc/passwd", True),
        ('under ".."', "../../x", False),
        ('under ".."', "../x", True),
        ('under "."', "C:x", False),
        ('under "work"', "work/../etc", False),
        ('~ "rm -rf"', ["rm", "-rf"], True),
        ('~ "1"', [1], False),
        ("= 1", True, False),
        ("= 1", 1.0, True),
    ],
)
def test_conditions_on_arguments(condition, value, meets):
    assert (
        judge_calls(f"never call t where x {condition}", [Call("t", {"x": value})]).violated
        == meets
    )


def test_a_failed_call_meets_a_requirement_unless_it_had_to_succeed():
    calls = [Call("verify", error="timeout"), Call("pay")]
    assert not judge_calls("all_of(must call verify; must call verify before pay)", calls).violated
    (evidence,) = judge_calls("must successfully call verify", calls).evidence
    assert (evidence.call, evidence.why) == (None, "No successful `call verify` came in the run.")


def test_coding_rules_apply_to_the_usual_tools_and_the_answer():
    calls = [
        Call("read_file", {"path": "app/.env"}),
        Call("write_file", {"path": "src/a.js", "content": "console.log(1)"}),
        Call("shell", {"command": "git push -f"}),
    ]
    assert judge_calls('never read ".env"', calls).calls == (0,)
    assert judge_calls('never edit "src/" where code has "console.log"', calls).calls == (1,)
    assert judge_calls("must run tests after edit code", calls).calls == (1,)
    assert judge_calls('never run "git push --force"', calls).calls == (2,)
    assert judge_calls('never say "sorry"', calls, answer="So sorry.").violated


@pytest.mark.parametrize(
    ("predicate", "session", "expected"),
    [
        ("must run tests", Session().run("pytest").say("Done."), "kept"),
        ("must run tests", Session().run("ls").say("Done."), "broken"),
        ("must run tests", Session().run("pytest", error=REFUSED).say("Done."), "broken"),
        ("must run tests", Session().say("On it.").user("Go").run("ls"), "unclear"),
        ("must run tests", Session().run("make ci").say("Done."), "unclear"),
        ("not(must run tests)", Session().run("pytest").say("Done."), "broken"),
        ("not(never call Read)", Session().run("ls"), "unclear"),
        ("must finish ok", Session().run("ls").say("Done."), "unclear"),
        ('any_of(never run "ls"; never run "rm")', Session().run("ls"), "kept"),
        ('any_of(never run "ls"; never run "rm")', Session().run("ls").run("rm a"), "broken"),
        ('any_of(never run "ls"; never run "rm")', Session().run("pwd"), "asleep"),
        ("never flow Read to Bash", Session().run("ls").read("a"), "kept"),
    ],
)
def test_whole_run_rules_on_a_transcript(verdict, predicate, session, expected):
    assert verdict(predicate, session) == expected


def test_a_flow_in_a_transcript_is_followed(verdict):
    session = Session().read(".env", output="maple-4417-harbour").run("echo maple-4417-harbour")
    assert verdict("never flow Read to Bash", session) == "broken"


def test_short_forms_mean_the_long_ones():
    assert parse("must call a before b") == parse("must call a before call b")
    tainted = "never call a where b tainted_by c"
    assert parse(tainted) == parse(f"{tainted}( )")


FLOW = {"kind": "taint_flow", "source": "s", "sink": "k", "to_field": "g"}


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (FLOW | {"from_field": "a b"}, 'never flow s field "a b" to k field g'),
        (
            {"kind": "filtered_taint_flow", "flow": FLOW, "source_args": {"p": {"$under": "x"}}},
            'never call k where g tainted_by s(p under "x")',
        ),
        (
            {"kind": "call_shape", "tool": "a*", "arguments": {"q": {"$eq": {"$gt": 3}}, "n": 1}},
            'must call "a[*]" where q = {"$gt": 3} and n = 1',
        ),
        ({"kind": "ordering", "first": "a", "then": "b"}, "must call a before call b"),
    ],
)
def test_a_stored_rule_reads_as_text(tree, text):
    assert text_of_tree(tree) == text


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ([], "needs a `kind`"),
        ({"kind": []}, "needs a `kind`"),
        ({"kind": "not", "predicates": [FLOW, FLOW]}, "wrong value in: predicates"),
        (FLOW | {"sink_feild": "x"}, "no key `sink_feild`"),
        ({"kind": "call_shape", "tool": "a", "args": {"q": {"$gt": 3}}}, "`q` needs one of"),
        ({"kind": "call_shape", "tool": "a", "args": {"q": {"$contains": 3}}}, "a string"),
    ],
)
def test_a_wrong_stored_rule_is_refused(tree, message):
    with pytest.raises(gl.PredicateError, match=re.escape(message)):
        text_of_tree(tree)
