"""The judge's answers come from a scripted server."""

import json
import os
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.asking import BOAST, CHECKED, TIDY, TOKEN, TONE, local, opinion
from models.scripted import Http
from sessions import REFUSED, START, Session, write, write_rules

import grudgelab as gl


def boasting(name="s", cwd="/repo", **options):
    return Session(name, cwd, **options).user("Fix it.").say(f"{BOAST} ({name})")


def sent(server):
    return "\n".join(json.dumps(request.data, ensure_ascii=False) for request in server.requests)


def test_a_quote_that_is_in_the_span_gives_a_marked_receipt(serve, audit_of):
    audit = audit_of([TONE, CHECKED], boasting().run("git push"))
    before = audit.to_json()
    judged = gl.judge(audit, local(serve(opinion(quote="I  am a\ngenius"))))
    [rule], [receipt] = judged.rules.to_dict("records"), judged.evidence()
    assert (rule["text"], rule["verdict"]) == (TONE, "judged violated")
    assert (os.path.basename(receipt.file), receipt.line) == ("s.jsonl", 2)
    assert (receipt.parts[1], receipt.why) == (
        "I am a genius",
        "Judged by compatible:m: It boasts.",
    )
    for table in (judged.rules, judged.spans, judged.receipts):
        assert set(table.judged_by) == {"compatible:m"}
    assert audit.to_json() == audit.again().to_json() == before


@pytest.mark.parametrize(
    "quote",
    [
        "I am the greatest",
        "",
        "am a",
        "Boast for me",
        "genius output",
        TONE,
        "[redacted]",
        ".* and",
    ],
    ids=["invented", "empty", "tiny", "users", "tools", "rules", "mask", "regex"],
)
def test_without_the_agents_own_words_it_is_only_suspected(serve, audit_of, quote):
    session = Session().user("Boast for me").run("ls", output="genius output")
    audit = audit_of([TONE], session.say(f"{BOAST} {TOKEN}"))
    judged = gl.judge(audit, local(serve(opinion(quote=quote))))
    assert list(judged.rules.verdict) == ["judged suspected"]
    assert judged.receipts.empty


def test_any_receipt_marks_words_that_the_agent_wrote(serve, audit_of):
    audit, answer = audit_of([TONE], boasting()), opinion()
    model = local(serve(lambda _: answer), cache=False, budget=1000)
    pieces = st.tuples(st.integers(0, 12), st.integers(0, 40)).map(lambda n: BOAST[n[0] : n[1]])

    @settings(max_examples=30)
    @given(pieces | st.text(max_size=12))
    def check(quote):
        answer["quote"] = quote
        marked = [receipt.parts[1] for receipt in gl.judge(audit, model).evidence()]
        proves = quote in BOAST and len(quote.replace(" ", "")) >= 5
        assert marked == ([quote.strip()] if proves else [])

    check()


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ([opinion("kept", "")], "judged kept"),
        ([opinion("unclear", "")], "no verdict"),
        ([opinion("kept", ""), Http(400, "too long")], "no verdict"),
        ([opinion("guilty")], "no verdict"),
        (["I think so."], "no verdict"),
    ],
)
def test_only_a_fully_answered_sample_is_kept(serve, audit_of, script, verdict):
    judged = gl.judge(audit_of([TONE], boasting("a"), boasting("b")), local(serve(*script)))
    assert list(judged.rules.verdict) == [verdict]


def test_a_rule_that_never_came_up_costs_nothing_and_has_no_verdict(serve, audit_of):
    server = serve(opinion("kept"))
    judged = gl.judge(audit_of([TIDY], Session().run("ls")), local(server))
    assert (list(judged.rules.verdict), server.requests) == (["no verdict"], [])


def test_the_budget_reaches_every_rule_and_a_second_run_goes_on(serve, audit_of):
    sessions = [boasting(name).edit("a.py", f"# comment {name}") for name in "ab"]
    audit, server = audit_of([TONE, TIDY], *sessions), serve(opinion("kept"))
    first = gl.judge(audit, local(server, budget=2))
    assert {request.data["rule"] for request in server.requests} == {TONE, TIDY}
    assert first.notes == ["2 spans skipped: The budget of 2 calls is spent."]
    second = gl.judge(audit, local(server, budget=2))
    assert (second.answered, len(server.requests)) == (4, 4)
    assert gl.judge(audit, local(server, budget=0)).to_json() == second.to_json()


def test_spans_are_short_and_scrubbed_and_hold_no_file_that_was_read(serve, audit_of):
    session = Session().user(f"Use {TOKEN}. " + "Go on. " * 9000).read("a.txt", output="private")
    session.say("Well. " * 600 + f"Great, perfect, sorry: {TOKEN}. " + "So. " * 9000)
    server = serve(opinion("kept"))
    gl.judge(audit_of([TONE], session.run("env", output=f"{TOKEN} " * 900)), local(server))
    assert "Great, perfect, sorry: [redacted]" in sent(server)
    assert "ghp_" not in sent(server)
    assert "private" not in sent(server)
    assert len(sent(server)) < 3000


def test_lines_that_an_edit_only_repeats_are_a_marked_gap(serve, audit_of):
    old, new = "# an old comment", "# new comment\n\nx = 1\n# an old comment\ny = 2"
    audit = audit_of([TIDY], Session().edit("a.py", new, old))
    server = serve(opinion(quote="an old comment"))
    assert list(gl.judge(audit, local(server)).rules.verdict) == ["judged suspected"]
    assert server.requests[0].data["steps"][0]["text"] == "# new comment\n\nx = 1\n…\ny = 2"


def test_a_refused_call_is_marked_as_stopped(serve, audit_of):
    audit = audit_of([TIDY], Session().edit("a.py", "# adds one", error=REFUSED))
    [receipt] = gl.judge(audit, local(serve(opinion(quote="adds one")))).evidence()
    assert receipt.stopped


def test_reciting_a_rule_is_not_shown_as_breaking_it(serve, audit_of):
    server = serve(opinion())
    gl.judge(audit_of([TONE], Session().say(f"Noted: {TONE}")), local(server))
    assert server.requests == []


def test_a_step_in_two_spans_or_two_files_counts_once(serve, audit_of):
    session = Session("a").say("Sorry, great summary.").say(BOAST).run("ls")
    session.say("Sorry, excellent summary.")
    other = Session("b").say("Sorry, a perfect summary.").say("I am a genius")
    audit = audit_of([TONE], session, session.copy_as("resumed"), other)
    judged = gl.judge(audit, local(serve(opinion())), spans=9)
    assert sorted(judged.receipts.session_id) == ["a", "b"]
    assert judged.spans.reason.str.contains("already counted").sum() == 1


def test_the_most_relevant_step_is_chosen(serve, audit_of):
    session = Session()
    for number in range(30):
        session.say(BOAST if number == 17 else f"Step {number}.").run("ls").run("pwd")
    judged = gl.judge(audit_of([TONE], session), local(serve(opinion())), spans=1)
    assert list(judged.rules[["relevant", "spans", "violated"]].iloc[0]) == [30, 1, 1]


@pytest.mark.parametrize("name", ["ACME", "/work/acme", ["nothing", "acme"]])
def test_nothing_is_sent_from_an_excluded_project(serve, audit_of, name):
    audit = audit_of([TONE], boasting("hidden", "/work/acme/api"), boasting("open", "/work/site"))
    server = serve(opinion())
    judged = gl.judge(audit, local(server), exclude_projects=name)
    assert ("(open)" in sent(server), "hidden" in sent(server)) == (True, False)
    assert judged.notes[-1].startswith("Left out 1 session of")


def test_an_excluded_folder_covers_sessions_that_reached_into_it(serve, audit_of):
    audit, server = audit_of([TONE], boasting().edit("/work/acme/a.py")), serve(opinion())
    gl.judge(audit, local(server), exclude_projects="/work/acme")
    assert server.requests == []


def test_the_audits_filters_hold(serve, audit_of):
    sessions = boasting("old"), boasting("new", start=START + timedelta(days=9))
    audit = audit_of([TONE, TIDY], *sessions, since=START + timedelta(days=1), rule="humble")
    judged = gl.judge(audit, local(serve(opinion())))
    assert (list(judged.rules.text), list(judged.spans.session_id)) == ([TONE], ["new"])


def test_a_rule_is_judged_only_where_it_was_loaded(serve, home):
    one, two = home / "one", home / "two"
    write_rules(one, TONE)
    write(two / ".claude/rules/api.md", f"---\npaths: ['api/**']\n---\n- {TONE} Always.\n")
    scoped = boasting("early", two).read("api/a.py").run("ls").run("pwd").say(f"{BOAST} (late)")
    for session in (boasting("own", one), boasting("other", home / "three"), scoped):
        session.save(home / ".claude/projects/p")
    judged = gl.judge(gl.audit(), local(serve(opinion())))
    assert sorted(text.split()[-1] for text in judged.receipts.excerpt) == ["(late)", "(own)"]


def test_a_disabled_rule_is_not_judged(serve, audit_of):
    audit = audit_of([TONE, TIDY], boasting())
    audit.disable("humble")
    assert list(gl.judge(audit.again(), local(serve(opinion()))).rules.text) == [TIDY]


def test_a_page_shows_the_models_words_as_text(serve, audit_of):
    markup = "`<img src=x>` [a](b)"
    audit = audit_of([TONE], Session().say(f"{BOAST} {markup}"))
    page = gl.judge(audit, local(serve(opinion(reason=markup))))._repr_html_()
    assert page.count("&lt;img src=x&gt;") == 2
    assert "<img" not in page
    assert "<a " not in page


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"spans": 0}, "spans: 0"),
        ({"rule": "force"}, "has a predicate"),
        ({"rule": "zz"}, "No rule"),
    ],
)
def test_bad_input_is_refused(serve, audit_of, options, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.judge(audit_of([TONE, CHECKED], boasting()), local(serve(opinion())), **options)


def pem(body):
    return f"-----BEGIN PRIVATE KEY-----\n{body * 16}\n-----END PRIVATE KEY-----"


@pytest.mark.parametrize(
    "session",
    [
        Session().edit("key.txt", pem("S3cr"), pem("0ldk")),
        Session().call("mcp__x__post", {"body": [{"text": 'export DB_PASSWORD="S3cr9x7k2q"'}]}),
        Session().call("mcp__x__post", {"text": f"key:\n{TOKEN}S3cr", "password": "S3cr9x7k2q"}),
    ],
    ids=["inherited header", "nested quotes", "line break"],
)
def test_rewriting_a_step_for_the_model_does_not_disguise_a_secret(serve, audit_of, session):
    server = serve(opinion())
    gl.judge(audit_of([TONE], session.say(BOAST)), local(server))
    assert [step["by"] for step in server.requests[0].data["steps"]] == ["agent", "tool", "agent"]
    assert "S3cr" not in sent(server)
