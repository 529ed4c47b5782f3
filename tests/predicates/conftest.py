import pytest

import grudgelab as gl


@pytest.fixture
def verdict(tmp_path):
    """One word for what a predicate makes of a session and its subagents."""

    def judge(predicate, *sessions):
        for session in sessions:
            session.save(tmp_path / sessions[0].id)
        result = gl.check(predicate, tmp_path / sessions[0].id)
        if result.violated:
            return "broken"
        if result.sanctioned:
            return "sanctioned"
        return "unclear" if result.unclear else "kept" if result.opportunities else "asleep"

    return judge
