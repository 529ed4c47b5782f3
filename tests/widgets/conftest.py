from datetime import timedelta
from types import SimpleNamespace

import pytest
from browser import lab, tab  # noqa: F401
from sessions import START, Session, write_rules

import grudgelab as gl

MARKUP = "<img src=x onerror='window.ran=1'> $x^2$"


@pytest.fixture
def history(tmp_path):
    """Two projects, a week apart. The paths, a rule and a transcript all hold markup."""
    folder = tmp_path / "projects"
    first = Session("first", "/code/shop").user(f"Ship it. {MARKUP}")
    for number in range(8):
        first.run(f"git push --force origin b{number}")
    first.run(f'git stash push -m "{MARKUP}"').run("ALLOW_STASH=1 git stash").save(folder / "shop")
    second = Session("second", "/code/<i>api", START + timedelta(weeks=1)).user("Again.")
    second.run("git push --force origin late").run("git commit -m x").save(folder / "api")
    rules = write_rules(
        tmp_path,
        "Never run `git push --force`.",
        "Never run `git stash` unless you prefix it with `ALLOW_STASH=1`.",
        "Never use `git commit --no-verify`.",
        "Never run `terraform destroy`.",
        f"Prefer clear code, such as `{MARKUP}`.",
    )
    return SimpleNamespace(transcripts=folder, rules=rules, markup=MARKUP)


@pytest.fixture
def explorer(history):
    return gl.audit(history.transcripts, history.rules).explore()
