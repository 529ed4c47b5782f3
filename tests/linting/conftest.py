import pytest
from sessions import write

import grudgelab as gl

SOURCES = (
    "src/app.py",
    "src/api/routes.py",
    "docs/guide.md",
    "scripts/setup.sh",
    "tests/test_a.py",
)


class Project:
    """A small synthetic repository."""

    def __init__(self, top):
        self.top = top
        self.write(dict.fromkeys((*SOURCES, ".git/HEAD"), ""))

    def write(self, files):
        for name, text in files.items():
            write(self.top / name, text)

    def findings(self, check, files):
        self.write(files)
        return [finding for finding in gl.lint(self.top).results if finding.check == check]

    def places(self, check, files):
        found = self.findings(check, files)
        return [(f.file.removeprefix(f"{self.top}/"), f.line, f.severity) for f in found]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")
