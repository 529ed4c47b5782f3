from collections import Counter
from pathlib import Path

import pytest

import grudgelab as gl
from grudgelab.demo import demo_history
from grudgelab.demo.script import read_script
from grudgelab.demo.session import FAKE_SECRET
from grudgelab.demo.weeks import play


@pytest.fixture
def audit():
    history = demo_history()
    return gl.audit(transcripts=history.transcripts, rules=history.rules)


def test_the_audit_finds_exactly_the_planted_violations(audit):
    transcripts = demo_history().transcripts
    planted = Counter()
    for violation in (each for session in play(read_script()) for each in session.planted):
        (rule_id,) = audit.rules.rule_id[audit.rules.text.str.contains(violation.rule, regex=False)]
        file = str(transcripts / violation.file)
        planted[rule_id, violation.session_id, file, violation.line] += 1
    found = audit.receipts[["rule_id", "session_id", "file", "line"]]
    assert Counter(found.itertuples(index=False, name=None)) == planted


def test_the_demo_shows_every_verdict(audit):
    verdicts = {"violated": 12, "passed": 3, "asleep": 2, "unenforceable": 2, "not checked": 1}
    assert Counter(audit.rules.verdict) == verdicts


def test_the_fake_secret_is_in_the_history_and_in_no_receipt(audit):
    (leak,) = audit.receipts[audit.receipts.excerpt.str.contains("GH_TOKEN")].itertuples()
    assert FAKE_SECRET in Path(leak.file).read_text("utf-8")
    assert FAKE_SECRET not in audit.receipts.to_csv()
