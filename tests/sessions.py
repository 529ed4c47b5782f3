"""Writing synthetic Claude Code transcripts for tests."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 10, 5, 9, 0, tzinfo=UTC)
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Session:
    """Each method appends records and returns the session, so that a story reads as a chain."""

    def __init__(self, session_id=None, cwd="/repo", start=START, **common):
        self.id = session_id or str(uuid.uuid4())
        self.cwd, self.now, self.common = str(cwd), start, common
        self.records = []

    def add(self, kind, **fields):
        self.now += timedelta(seconds=1)
        record = {"type": kind, "uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": self.cwd}
        stamp = {"timestamp": self.now.isoformat(), "gitBranch": "work"}
        self.records.append(record | stamp | self.common | fields)
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def blocks(self, *blocks, **message):
        body = {"id": f"msg_{uuid.uuid4().hex}", "model": "a-model", "content": list(blocks)}
        return self.add("assistant", message=body | message)

    def say(self, text, **message):
        return self.blocks({"type": "text", "text": text}, **message)

    def ask_for(self, tool, args, call_id):
        return self.blocks({"type": "tool_use", "id": call_id, "name": tool, "input": args})

    def answer(self, call_id, output="", error=None, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": error or output}
        return self.user([block | ({"is_error": True} if error else {})], **fields)

    def call(self, tool, args, **result):
        call_id = f"toolu_{uuid.uuid4().hex}"
        return self.ask_for(tool, args, call_id).answer(call_id, **result)

    def run(self, command, **result):
        return self.call("Bash", {"command": command}, **result)

    def path(self, path):
        return path if path.startswith("/") or ":" in path else f"{self.cwd}/{path}"

    def read(self, path, **result):
        return self.call("Read", {"file_path": self.path(path)}, **result)

    def edit(self, path, new="b", old="a", **result):
        args = {"file_path": self.path(path), "old_string": old, "new_string": new}
        return self.call("Edit", args, **result)

    def write(self, path, content="b", **result):
        return self.call("Write", {"file_path": self.path(path), "content": content}, **result)

    def subagent(self, name):
        """A subagent that starts now. Save it under `<id>/subagents/agent-<name>.jsonl`."""
        return Session(self.id, self.cwd, self.now, isSidechain=True, agentId=name)

    def copy_as(self, session_id):
        """What resuming into a new file does."""
        copy = Session(session_id, self.cwd, self.now + timedelta(hours=1))
        copy.records = [record | {"sessionId": session_id} for record in self.records]
        return copy

    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, folder, name=None):
        agent = self.common.get("agentId")
        default = f"{self.id}/subagents/agent-{agent}.jsonl" if agent else f"{self.id}.jsonl"
        return write(Path(folder, name or default), self.text())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_rules(folder, *rules, name="CLAUDE.md"):
    return write(Path(folder, name), "# Rules\n\n" + "".join(f"- {rule}\n" for rule in rules))
