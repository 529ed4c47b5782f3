import pytest
from sessions import Session, write, write_rules

import grudgelab as gl


class Project:
    """A repository with three rules, and one session that worked in it."""

    FORCE = "Never run `git push --force`."
    STASH = "Never run `git stash`."
    VAGUE = "Bump `API_VERSION` whenever a field is renamed."

    def __init__(self, folder):
        self.folder, self.history = folder / "shop", folder / "history"
        self.toml = self.folder / "grudgelab.toml"
        (self.folder / ".git").mkdir(parents=True)
        self.rules = self.write_rules(self.FORCE, self.STASH, self.VAGUE)
        self.session = Session("s", self.folder).run("git push -f one").run("git push -f two")
        self.session.run("git push").run("git stash").run("sudo ls").save(self.history)

    def write_rules(self, *rules):
        return write_rules(self.folder, *rules)

    def correct(self, text):
        return write(self.toml, f"version = 1\n{text}\n")

    def audit(self, **options):
        return gl.audit(self.history, self.rules, **options)

    def result(self, words):
        (found,) = (result for result in self.audit().results if words in result.text)
        return found


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
