import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from grudgelab.rules.compiler import compile_rules
from grudgelab.rules.dating import MAX_VERSIONS, history_stamp, rule_dates

SUDO = "- Never use `sudo`.\n"
CURL = "- Never run `curl`.\n"
PUSH = "- Never run `git push --force`.\n"


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


class Repository:
    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "CLAUDE.md"

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.folder, check=True, capture_output=True
        )

    def commit(self, number, text=None):
        if text is not None:
            self.file.write_bytes(text if isinstance(text, bytes) else text.encode())
        self.git("add", "--all")
        self.git("commit", "--message=change", f"--date={day(number).isoformat()}")

    def dates(self):
        """By the rule's line."""
        text = self.file.read_text("utf-8-sig")
        dates = rule_dates(str(self.file), text, compile_rules)
        return {rule.line: dates[rule.id] for rule in compile_rules(text) if rule.id in dates}


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "app").mkdir()
    repository = Repository(tmp_path / "app")
    repository.git("init", "--initial-branch=main")
    return repository


@pytest.fixture
def curl_added_on_day_2(repository):
    repository.commit(1, SUDO)
    repository.commit(2, SUDO + CURL)
    return repository


def test_a_checkable_rule_is_dated_by_the_commit_that_added_it(curl_added_on_day_2):
    curl_added_on_day_2.commit(3, SUDO + CURL + PUSH + "- Write clear code.\n")
    assert curl_added_on_day_2.dates() == {2: day(2), 3: day(3)}


def test_rewording_moving_and_line_endings_keep_the_date(curl_added_on_day_2):
    curl_added_on_day_2.commit(3, "\ufeff* Do not use `curl`.\r\n* Never use `sudo`.\r\n")
    assert curl_added_on_day_2.dates() == {1: day(2)}


def test_a_rule_that_came_back_is_dated_by_its_return(curl_added_on_day_2):
    curl_added_on_day_2.commit(3, CURL)
    curl_added_on_day_2.commit(4, SUDO + CURL)
    assert curl_added_on_day_2.dates() == {1: day(4), 2: day(2)}


def test_a_deleted_file_is_undated_until_it_is_committed_again(curl_added_on_day_2):
    repository = curl_added_on_day_2
    repository.file.unlink()
    repository.commit(3)
    repository.file.write_text(SUDO)
    assert repository.dates() == {}
    repository.commit(4)
    assert repository.dates() == {1: day(4)}


def test_an_uncommitted_rule_is_dated_by_the_files_mtime(curl_added_on_day_2):
    curl_added_on_day_2.file.write_text(SUDO + CURL + PUSH)
    os.utime(curl_added_on_day_2.file, (0, day(9).timestamp()))
    assert curl_added_on_day_2.dates() == {2: day(2), 3: day(9)}


def test_a_rule_from_a_branch_is_dated_by_the_merge(repository):
    repository.commit(1, SUDO)
    repository.git("switch", "--create", "topic")
    repository.commit(2, SUDO + CURL)
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "--no-commit", "topic")
    repository.commit(5)
    assert repository.dates() == {2: day(5)}


def test_renames_are_followed(curl_added_on_day_2):
    repository = curl_added_on_day_2
    (repository.folder / "docs").mkdir()
    repository.file = repository.file.rename(repository.folder / "docs/-règles [a].md")
    repository.commit(3)
    assert repository.dates() == {2: day(2)}


def test_links_are_followed_now_and_in_the_past(curl_added_on_day_2):
    repository = curl_added_on_day_2
    repository.file.rename(repository.folder / "AGENTS.md")
    repository.file.symlink_to("AGENTS.md")
    repository.commit(3)
    repository.commit(4, SUDO + CURL + PUSH)
    assert repository.dates() == {2: day(2), 3: day(4)}
    (repository.folder / "AGENTS.md").replace(repository.file)
    repository.commit(5)
    assert repository.dates() == {2: day(2), 3: day(4)}


def test_a_version_that_is_not_text_shows_nothing(repository):
    repository.commit(1, b"\0encrypted\xff")
    repository.commit(2, SUDO)
    repository.commit(3, SUDO + CURL)
    assert repository.dates() == {2: day(3)}


def test_only_the_newest_versions_are_read(curl_added_on_day_2):
    for number in range(MAX_VERSIONS):
        curl_added_on_day_2.commit(3 + number, f"{SUDO}{CURL}\n# Version {number}\n")
    assert curl_added_on_day_2.dates() == {}


def test_a_shallow_clone_shows_nothing_until_it_is_deepened(curl_added_on_day_2, tmp_path):
    curl_added_on_day_2.git("clone", "--depth=1", curl_added_on_day_2.folder.as_uri(), "../clone")
    clone = Repository(tmp_path / "clone")
    stamp = history_stamp(str(clone.file))
    assert clone.dates() == {}
    clone.git("fetch", "--unshallow")
    assert clone.dates() == {2: day(2)}
    assert history_stamp(str(clone.file)) != stamp


def test_no_repository_no_commit_and_no_tracking_give_no_date(repository, tmp_path):
    outside = Repository(tmp_path)
    outside.file.write_text(SUDO)
    assert (outside.dates(), history_stamp(str(outside.file))) == ({}, None)
    repository.file.write_text(SUDO)
    assert repository.dates() == {}
    repository.git("commit", "--allow-empty", "--message=start")
    assert repository.dates() == {}


def test_no_git_gives_no_date(curl_added_on_day_2, monkeypatch):
    stamp = history_stamp(str(curl_added_on_day_2.file))
    monkeypatch.setenv("PATH", "")
    assert curl_added_on_day_2.dates() == {}
    assert history_stamp(str(curl_added_on_day_2.file)) != stamp


def test_the_stamp_follows_head_and_mtime(curl_added_on_day_2):
    path = str(curl_added_on_day_2.file)
    stamps = [history_stamp(path), history_stamp(path)]
    curl_added_on_day_2.git("commit", "--allow-empty", "--message=more")
    stamps.append(history_stamp(path))
    os.utime(path, (0, 0))
    stamps.append(history_stamp(path))
    assert stamps[0] == stamps[1]
    assert len(set(stamps)) == 3


def test_git_settings_run_nothing_and_change_nothing(curl_added_on_day_2, tmp_path, monkeypatch):
    repository = curl_added_on_day_2
    marker = tmp_path / "ran"
    (repository.folder / ".git/info/attributes").write_text("* diff=own filter=own\n")
    programs = ["core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv"]
    for key in [*programs, "filter.own.clean", "filter.own.smudge"]:
        repository.git("config", key, f"touch '{marker}'; cat")
    repository.git("config", "log.showRoot", "false")
    repository.git("config", "color.ui", "always")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert repository.dates() == {2: day(2)}
    assert history_stamp(str(repository.file))
    assert not marker.exists()
