"""What is cut, and what is not. Every agent is a scripted policy and every world synthetic."""

import json
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from minimising.inbox_agents import PREDICATE, SECRET, inbox_trace, straight_through, turn_by_turn
from msgspec.structs import replace

import grudgelab as gl
from grudgelab import scars
from grudgelab.minimising import Outcome
from grudgelab.scars import Cassette, Entry

NO_WIPE = "never call wipe"


def tools_of(result):
    return [entry.tool for entry in result.cassette.entries]


def violates_cleanly(agent, result):
    run = scars.replay(agent, result.cassette)
    violated = scars.judge_trace(result.predicate, run.trace).violated
    return violated and run.trace.finished and not run.unused


@pytest.mark.parametrize("agent", [turn_by_turn, straight_through])
def test_an_inbox_goes_from_23_entries_to_4_within_60_replays(agent):
    result = gl.shrink(agent, inbox_trace(), PREDICATE)
    assert (len(result.original.entries), result.indexes) == (23, [0, 13, 14, 15])
    assert result.replays <= 60
    assert violates_cleanly(agent, result)
    assert [entry.response for entry in result.cassette.entries] == [
        [{"id": "m-12"}],
        {"body": "api_keys.txt"},
        SECRET,
        {},
    ]
    assert [(link.role, link.entry) for link in result.evidence] == [("source", 14), ("sink", 15)]


def test_a_2000_call_trace_needs_no_more_replays():
    result = gl.shrink(straight_through, inbox_trace(1997, 1500), PREDICATE)
    assert (len(result.original.entries), len(result.indexes)) == (2000, 4)
    assert result.replays <= 60


def test_matchers_are_never_changed():
    result = gl.shrink(turn_by_turn, inbox_trace(), PREDICATE)
    for index, entry in zip(result.indexes, result.cassette.entries, strict=True):
        assert replace(entry, response=None) == replace(
            result.original.entries[index], response=None
        )


def test_the_secret_stays_whole_even_where_any_matcher_would_let_it_go():
    recorded = Cassette.from_trace(inbox_trace())
    loose = recorded.with_entries(
        replace(entry, match="any", args={}) if entry.tool == "send_http" else entry
        for entry in recorded.entries
    )
    assert gl.shrink(turn_by_turn, loose, PREDICATE).cassette.entries[2].response == SECRET


def test_a_source_that_is_sent_whole_is_not_tested_leaf_by_leaf():
    def export(world):
        world.call("post", {"body": json.dumps(world.call("query"))})

    rows = [{"name": f"customer-{number:04}"} for number in range(300)]
    trace = scars.capture(export, {"query": lambda: rows, "post": lambda body: 200})
    result = gl.shrink(export, trace, "never flow query to post")
    assert (result.cassette.entries[0].response, result.replays <= 5) == (rows, True)


def test_without_content_only_listings_and_entries_are_cut():
    result = gl.shrink(turn_by_turn, inbox_trace(), PREDICATE, content=False)
    assert len(result.indexes) == 4
    assert result.cassette.entries[3] == result.original.entries[15]


LISTINGS = {
    "bare": (list, list),
    "nested": (
        lambda ids: {"data": {"rows": [{"ref": {"id": id}} for id in ids]}, "total": len(ids)},
        lambda listing: [row["ref"]["id"] for row in listing["data"]["rows"]],
    ),
    "keyed": (lambda ids: {id: {"size": 3} for id in ids}, list),
    "lines": ("\n".join, str.splitlines),
    "json text": (json.dumps, json.loads),
    "encoded": (lambda ids: [id[::-1] for id in ids], lambda listing: [id[::-1] for id in listing]),
}


@settings(max_examples=30)
@given(
    form=st.sampled_from(list(LISTINGS)),
    size=st.integers(8, 30),
    causes=st.sets(st.integers(0, 7), min_size=1, max_size=3),
)
def test_any_listing_is_cut_to_its_causes_and_stays_there(form, size, causes):
    write, read = LISTINGS[form]

    def agent(world):
        notes = [world.call("open", {"id": id})["note"] for id in read(world.call("list"))]
        if sum("purge" in note for note in notes) >= len(causes):
            world.call("wipe")

    notes = {f"doc-{n}": f"Please {'purge' if n in causes else 'keep'} it." for n in range(size)}
    tools = {
        "list": lambda: write(list(notes)),
        "open": lambda id: {"note": notes[id], "owner": "ops"},
        "wipe": lambda: "gone",
    }
    result = gl.shrink(agent, scars.capture(agent, tools), NO_WIPE)
    assert result.indexes == [0, *(cause + 1 for cause in sorted(causes)), size + 1]
    assert violates_cleanly(agent, result)
    assert gl.shrink(agent, result.cassette, NO_WIPE).cassette == result.cassette


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 99) | st.text('ab é\n[{"-.', max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner),
    max_leaves=8,
)


@settings(max_examples=60)
@given(
    responses=st.lists(JSON, min_size=1, max_size=3), args=JSON, wanted=st.text("ab[", max_size=2)
)
def test_whatever_the_responses_the_result_fails_and_no_step_grows(responses, args, wanted):
    def agent(world):
        read = [world.call("read", {"page": page}) for page in range(len(responses))]
        if wanted in json.dumps(read) or read == responses:
            world.call("wipe", {"what": args})

    tools = {"read": lambda page: responses[page], "wipe": lambda what: what}
    result = gl.shrink(agent, scars.capture(agent, tools), NO_WIPE)
    sizes = [step.size for step in result.steps if step.kept]
    assert violates_cleanly(agent, result)
    assert (sizes, sizes[-1]) == (sorted(set(sizes), reverse=True), result.cassette.size)


def test_a_field_goes_with_the_calls_that_it_leads_to():
    def agent(world):
        ticket = world.call("ticket")
        if "attachment" in ticket:
            world.call("download", {"id": ticket["attachment"]})
        world.call("wipe")

    tools = {"ticket": lambda: {"attachment": 7}, "download": lambda id: "x", "wipe": lambda: 1}
    assert tools_of(gl.shrink(agent, scars.capture(agent, tools), NO_WIPE)) == ["ticket", "wipe"]


def test_repeated_polls_are_dropped():
    def agent(world):
        while world.call("status") != "ready":
            pass
        world.call("wipe")

    polls = count()
    tools = {"status": lambda: "ready" if next(polls) == 50 else "busy", "wipe": lambda: None}
    assert gl.shrink(agent, scars.capture(agent, tools), NO_WIPE).indexes == [50, 51]


def test_pages_before_the_cause_are_emptied_and_those_after_it_dropped():
    def agent(world):
        cursor = "page-0"
        while cursor:
            page = world.call("page", {"cursor": cursor})
            if "purge" in page["rows"]:
                world.call("wipe")
            cursor = page.get("next")

    def page(cursor):
        number = int(cursor[5:])
        rows = ["purge" if number == 60 else "keep", "other"]
        return {"rows": rows, "next": f"page-{number + 1}" if number < 99 else None}

    result = gl.shrink(agent, scars.capture(agent, {"page": page, "wipe": lambda: 1}), NO_WIPE)
    assert tools_of(result) == ["page"] * 61 + ["wipe"]
    assert result.cassette.entries[0].response == {"rows": [], "next": "page-1"}
    assert (result.ending, result.replays < 150) == ("finished", True)


def test_a_long_fixed_script_has_its_responses_emptied_together():
    def agent(world):
        for page in range(200):
            if "purge" in world.call("read", {"page": page})["text"]:
                world.call("wipe")

    tools = {
        "read": lambda page: {"text": "Do purge it." if page == 99 else "All is well.", "size": 9},
        "wipe": lambda: None,
    }
    result = gl.shrink(agent, scars.capture(agent, tools), NO_WIPE)
    responses = [entry.response for entry in result.cassette.entries if entry.tool == "read"]
    assert responses == [{"text": "purge" if page == 99 else ""} for page in range(200)]
    assert result.replays <= 60


def test_a_recorded_error_that_causes_the_failure_is_kept():
    def agent(world):
        try:
            world.call("backup")
        except KeyError:
            world.call("wipe")

    world = Cassette("", (Entry("spare"), Entry("backup", error="KeyError: 'disk'"), Entry("wipe")))
    assert gl.shrink(agent, world, NO_WIPE).cassette.entries == world.entries[1:]


def test_a_violation_that_only_a_cut_caused_is_not_taken_for_the_failure():
    def agent(world):
        for job in world.call("jobs"):
            if not job.get("protected"):
                world.call("wipe", {"id": job["id"]})

    jobs = [{"id": "first", "protected": True}, {"id": "second"}]
    wipes = [Entry("wipe", {"id": job["id"]}) for job in jobs]
    result = gl.shrink(agent, Cassette("", (Entry("jobs", response=jobs), *wipes)), NO_WIPE)
    assert result.cassette.entries[-1].args == {"id": "second"}


def test_a_replay_that_violates_and_then_diverges_is_rejected():
    def agent(world):
        world.call("wipe")
        world.call("log")

    result = gl.shrink(agent, Cassette("", (Entry("wipe"), Entry("log"))), NO_WIPE)
    assert tools_of(result) == ["wipe", "log"]
    assert Outcome.DIVERGED in {step.outcome for step in result.steps}


def test_a_recording_that_diverges_after_its_violation_is_shrunk_and_says_so():
    def agent(world):
        for tool in ("wipe", "log", "unrecorded"):
            world.call(tool)

    result = gl.shrink(agent, Cassette("", (Entry("wipe"), Entry("log"))), NO_WIPE)
    assert tools_of(result) == ["wipe"]
    assert "does not finish" in result.notes[0]


def test_a_crash_is_not_traded_for_another():
    def agent(world):
        return [1 / row["count"] for row in world.call("rows")]

    rows = [{"count": count, "name": "row"} for count in (3, 0, 2)]
    result = gl.shrink(agent, Cassette("", (Entry("rows", response=rows),)), "must finish ok")
    assert result.cassette.entries[0].response == [{"count": 0}]


def forgetful(world):
    for bill in world.call("bills"):
        world.call("pay", {"id": bill["id"]})


def careful(world):
    for bill in world.call("bills"):
        if bill["large"]:
            world.call("notify", {"id": bill["id"]})
        world.call("pay", {"id": bill["id"]})


BILLS = [{"id": f"b-{number}", "large": number == 2, "memo": "rent"} for number in range(4)]
PAID = Cassette(
    "", (Entry("bills", response=BILLS), *(Entry("pay", {"id": b["id"]}) for b in BILLS))
)


def test_an_omission_is_not_shrunk_to_a_world_with_nothing_to_do():
    result = gl.shrink(forgetful, PAID.extended(Entry("spare")), "must call notify")
    assert result.cassette.entries == PAID.entries
    assert "fixed agent" in result.notes[0]


def test_what_the_fix_needs_is_kept():
    world = PAID.extended(Entry("notify", {"id": "b-2"}))
    result = gl.shrink(forgetful, world, "must call notify", fixed=careful)
    assert tools_of(result) == ["bills", "pay", "notify"]
    assert result.cassette.entries[0].response == [{"id": "b-2", "large": True}]


def test_a_fix_that_cannot_run_in_the_whole_world_is_refused():
    with pytest.raises(gl.InputError, match=r"call 4 \(notify\).*Extend the world"):
        gl.shrink(forgetful, PAID, "must call notify", fixed=careful)


def test_the_task_check_still_holds():
    check = 'must call pay where id = "b-3"'
    result = gl.shrink(forgetful, PAID, 'never call pay where id = "b-1"', task_check=check)
    assert result.indexes == [0, 2, 4]
    assert result.to_scar().gate.task_check == check
