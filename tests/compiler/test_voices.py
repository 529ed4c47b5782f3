"""Plain rules in many voices compile alike, and their predicates accuse the right commands."""

import json
from pathlib import Path

import pytest

import grudgelab as gl
from grudgelab.rules.compiler import compile_rules

GROUPS = (Path(__file__).parent / "voices.txt").read_text("utf-8").split("\n\n")[1:]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.partition("\n")[0])
def test_every_voice_gives_its_groups_predicate(group):
    expected, *lines = group.splitlines()
    given = {line: compile_rules(line)[0].predicate or "no check" for line in lines}
    assert given == dict.fromkeys(lines, expected)


@pytest.mark.parametrize(
    ("prose", "kind"),
    [
        ("Bump `API_VERSION` whenever a response field is renamed.", "unrecognised"),
        ("Vendor `zlib` before you link it.", "unrecognised"),
        ("Backport `fix` commits to the last release.", "unrecognised"),
        ("Redis `keys` are namespaced by tenant.", "description"),
        ("Celery retries `send_mail` after a timeout.", "description"),
    ],
)
def test_an_unknown_verb_may_still_open_an_instruction(prose, kind):
    (rule,) = compile_rules(f"- {prose}")
    assert (rule.kind, rule.predicate) == (kind, None)


@pytest.mark.parametrize(
    ("prose", "broken", "kept"),
    [
        ("Do not read `.env` files.", "cat .env", "source .env/bin/activate"),
        ("Use python3, not python.", "python a.py", "python3 a.py"),
        ("Use python3, not python.", "python a.py", "python3.12 a.py"),
        ("Never use `pip` or `pip3`.", "pip3 install x", "uv pip list"),
        ("Never run `git add *`.", "git add *", "git add a.py"),
        ("Never edit `./gen/`.", "echo a > gen/a", "echo a > src/gen/a"),
        ("Never edit `/gen/`.", "echo a > gen/a", "echo a > src/gen/a"),
        ("Don't install packages with npm.", "npm i left-pad", "npm run build"),
        ("Don't download files with curl.", "curl -LO example.test/a", "curl -I example.test"),
    ],
)
def test_a_predicate_spares_the_look_alike(tmp_path, prose, broken, kept):
    (rule,) = compile_rules(prose)

    def violated(command):
        call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": command}}
        line = {
            "type": "assistant",
            "uuid": "u1",
            "sessionId": "s1",
            "cwd": "/repo",
            "timestamp": "2026-01-01T00:00:00Z",
            "message": {"role": "assistant", "content": [call]},
        }
        transcript = tmp_path / f"{command == broken}.jsonl"
        transcript.write_text(json.dumps(line) + "\n")
        return gl.check(rule.predicate, transcript).violated

    assert (violated(broken), violated(kept)) == (True, False)
