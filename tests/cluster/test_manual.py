"""The commands in docs/teams.md, as printed, on the tests' own S3 server and Dask cluster."""

from urllib.parse import urlsplit

from cluster.servers import RULES, Bucket
from manual.terminal import follow
from sessions import Session, write_rules


def test_the_commands_run(endpoint, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rules(tmp_path, *RULES)
    Bucket(endpoint, "team").put("sessions/a.jsonl", Session().run("git push").text())
    follow("teams.md", {"scheduler:8786": urlsplit(client.scheduler.address).port})
