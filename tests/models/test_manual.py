import re
from pathlib import Path

from models.asking import BOAST, TONE, VAGUE, opinion, proposal
from sessions import Session, write_rules

PAGE = Path(__file__).parents[2] / "docs" / "models.md"


def test_the_example_runs_against_a_scripted_server(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", serve(proposal(), opinion()).url)
    monkeypatch.chdir(tmp_path)
    Session().run("old-deploy").say(BOAST).save("sessions")
    write_rules(tmp_path, TONE, VAGUE)
    [example] = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    exec(example, names := {})
    assert names["audit"].again().violations == 1
    assert BOAST in set(names["judged"].receipts.excerpt)
