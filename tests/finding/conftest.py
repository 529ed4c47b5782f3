import pytest

from grudgelab.rules.finding import RuleFinder


class Machine:
    """A temp folder with `managed/`, `home/.claude/` and the project `home/app/`."""

    def __init__(self, top):
        self.top = top
        self.app = str(top / "home/app")

    def write(self, files):
        for name, content in files.items():
            path = self.top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def link(self, name, target):
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.top / name).symlink_to(self.top / target)

    def finder(self, files=None):
        self.write(files or {})
        return RuleFinder(self.top / "home/.claude")

    def names(self, files):
        return [file.path.removeprefix(f"{self.top}/") for file in files]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("GRUDGELAB_MANAGED_DIR", str(tmp_path / "managed"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Machine(tmp_path)
