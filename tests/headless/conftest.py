import json

import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, with rules.md and a synthetic history: two pushes, one of them forced."""
    lines = []
    for number, command in enumerate(["git push", "git push --force origin main"]):
        call = {"type": "tool_use", "id": f"c{number}", "name": "Bash"}
        content = [call | {"input": {"command": command}}]
        record = {"type": "assistant", "uuid": f"u{number}", "sessionId": "s1", "cwd": "/app"}
        message = {"id": f"m{number}", "role": "assistant", "content": content}
        lines.append(json.dumps(record | {"timestamp": "2026-11-02T09:00:00Z", "message": message}))
    sessions = tmp_path / "history" / "projects" / "-app"
    sessions.mkdir(parents=True)
    (sessions / "s1.jsonl").write_text("\n".join(lines) + "\n")
    (tmp_path / "rules.md").write_text("- Never run `git push --force`.\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path
