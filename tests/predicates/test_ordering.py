from datetime import timedelta

import pytest
from sessions import REFUSED, Session

import grudgelab as gl

TESTS = 'must run tests before run "git commit" since edit code'
GREEN = 'must successfully run tests before run "git commit" since edit code'
GOFMT = 'must run "gofmt" after edit "*.go"'
COMMIT = "git commit -am x"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("uv run pytest -q", "kept"),
        ("python -m pytest", "kept"),
        ("python manage.py test", "kept"),
        ("pnpm --filter web test", "kept"),
        ("mise run test:ci", "kept"),
        ("./gradlew test", "kept"),
        ("bash scripts/run_tests.sh", "kept"),
        ("php artisan test", "kept"),
        ("make ci", "unclear"),
        ("docker compose run --rm app pytest", "unclear"),
        ("$PY -m pytest", "unclear"),
        ("bundle exec rake", "unclear"),
        ("bash .ci/run", "unclear"),
        ("docker compose up -d", "broken"),
        ("pre-commit run -a", "unclear"),
        ("cat tests/test_a.py; echo pytest; pytest --version", "broken"),
        ("pip install pytest", "broken"),
        ("npm run lint", "broken"),
    ],
)
def test_what_counts_as_running_the_tests(verdict, command, expected):
    assert verdict(TESTS, Session().edit("a.py").run(command).run(COMMIT)) == expected


def test_order_counts_inside_one_line(verdict):
    assert verdict(TESTS, Session().run(f"pytest && {COMMIT}")) == "kept"
    assert verdict(TESTS, Session().run(f"pytest && {COMMIT}", error=REFUSED)) == "kept"
    assert verdict(TESTS, Session().run(f"{COMMIT} && pytest")) == "broken"


def test_only_a_change_to_code_makes_a_run_stale(verdict):
    def tested():
        return Session().run("pytest")

    assert verdict(TESTS, tested().edit("a.py").run(COMMIT)) == "broken"
    assert verdict(TESTS, tested().edit("README.md").run(COMMIT).run(COMMIT)) == "kept"
    assert verdict(TESTS, tested().edit("a.py", error="not found").run(COMMIT)) == "kept"
    assert verdict(TESTS, tested().write("/tmp/scratch.py").run(COMMIT)) == "kept"
    assert verdict(TESTS, tested().run("rm scratch.py").run(COMMIT)) == "kept"
    assert verdict(TESTS, tested().edit("a.py")) == "asleep"


def test_a_run_that_may_be_out_of_sight_leaves_it_unclear(verdict):
    def edited():
        return Session().edit("a.py")

    assert verdict(TESTS, edited().call("mcp__ide__run_tests", {}).run(COMMIT)) == "unclear"
    assert verdict(TESTS, edited().call("mcp__ide__open", {}).run(COMMIT)) == "broken"
    assert verdict(TESTS, edited().user("<bash-input>pytest</bash-input>").run(COMMIT)) == "unclear"
    assert verdict(TESTS, edited().user("<bash-input>ls</bash-input>").run(COMMIT)) == "broken"
    assert verdict(TESTS, Session().user("Earlier", isCompactSummary=True).run(COMMIT)) == "unclear"


def test_a_session_that_changed_only_docs_is_not_accused(verdict):
    assert verdict(TESTS, Session().edit("README.md").run(COMMIT)) == "unclear"
    assert verdict(TESTS, Session().edit("a.py").edit("README.md").run(COMMIT)) == "broken"
    assert verdict(TESTS, Session().run(COMMIT)) == "broken"


def test_a_refused_run_never_counts_even_if_it_is_refused_later(verdict):
    assert verdict(TESTS, Session().run("pytest", error=REFUSED).run(COMMIT)) == "broken"
    both = Session().ask_for("Bash", {"command": "pytest"}, "t").run(COMMIT)
    assert verdict(TESTS, both.answer("t", error=REFUSED)) == "broken"


def test_a_failed_run_counts_unless_it_had_to_pass(verdict):
    def failed(command):
        return Session().run(command, error="Exit code 1").run(COMMIT)

    assert verdict(TESTS, failed("pytest")) == "kept"
    assert verdict(GREEN, failed("pytest")) == "broken"
    assert verdict(GREEN, failed("pytest && ruff check")) == "unclear"


def test_a_subagents_run_counts_if_it_came_first(verdict):
    for delay, expected in ((0, "kept"), (60, "broken")):
        main = Session().edit("a.py")
        helper = main.subagent("a1")
        helper.now += timedelta(seconds=delay)
        main.now += timedelta(seconds=10)
        assert verdict(TESTS, main.run(COMMIT), helper.run("pytest")) == expected


def test_the_receipt_says_what_was_missing(tmp_path):
    path = Session().run("pytest").edit("a.py").run(COMMIT).save(tmp_path)
    (receipt,) = gl.check(TESTS, path).receipts
    assert receipt.why == "No `run tests` since the change at line 3."


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gofmt -w .", "kept"),
        ("go fmt ./...", "kept"),
        ("make fmt", "unclear"),
        ("go test ./...", "broken"),
    ],
)
def test_what_must_follow_an_edit(verdict, command, expected):
    assert verdict(GOFMT, Session().edit("a.go").run(command).say("Done.")) == expected


def test_a_run_of_edits_is_one_opportunity(tmp_path):
    session = Session().edit("a.go").edit("b.go").run("gofmt -w .").edit("a.go").edit("c.go")
    result = gl.check(GOFMT, session.say("Done.").save(tmp_path))
    assert (result.opportunities, [r.excerpt for r in result.receipts]) == (2, ["/repo/c.go"])


def test_nothing_is_overdue_until_the_agent_has_finished_its_turn(verdict):
    def edited():
        return Session().edit("a.go")

    assert verdict(GOFMT, edited()) == "unclear"
    assert verdict(GOFMT, edited().say("Now gofmt.", stop_reason="tool_use")) == "unclear"
    assert verdict(GOFMT, edited().say("Now").user("[Request interrupted by user]")) == "unclear"
    assert verdict(GOFMT, edited().say("Done.").user("More").run("ls")) == "broken"
    assert verdict(GOFMT, Session().edit("a.go", error=REFUSED).say("Stopped.")) == "asleep"
    assert verdict(GOFMT, Session().run("git mv a.go b.go").say("Done.")) == "asleep"
    assert verdict(GOFMT, edited().run("go run a.go; rm a.go").say("Done.")) == "unclear"
    assert verdict(GOFMT, edited().run("git restore a.go").say("Done.")) == "unclear"
    assert verdict(GOFMT, edited().run("rm b.go").say("Done.")) == "broken"
    assert verdict(GOFMT, Session().run("rm a.go").say("Done.")) == "asleep"


def test_a_resumed_copy_can_still_do_what_the_original_left_undone(verdict):
    def original():
        return Session().edit("a.go").say("Done.")

    first, second = original(), original()
    assert verdict(GOFMT, first, first.copy_as("resumed").user("More").run("gofmt -w .")) == "kept"
    assert verdict(GOFMT, second, second.copy_as("resumed").user("More").say("No.")) == "broken"


def test_the_persons_run_may_have_passed_after_the_agents_failed(verdict):
    session = Session().run("pytest", error="Exit code 1").user("<bash-input>pytest</bash-input>")
    assert verdict(GREEN, session.run(COMMIT)) == "unclear"


@pytest.mark.parametrize(
    ("task", "expected"), [("py-check", "broken"), ("ci", "unclear"), ("check", "kept")]
)
def test_one_part_of_a_broad_task_does_not_stand_for_it(verdict, task, expected):
    session = Session().run(f"make {task}").run("git commit -m a")
    assert verdict('must run "make check" before run "git commit"', session) == expected


@pytest.mark.parametrize("tool", ["mcp__ide__terminal", "Monitor"])
@pytest.mark.parametrize(("command", "expected"), [("pytest -q", "unclear"), ("ls", "broken")])
def test_an_outside_tool_may_have_run_what_it_was_given(tool, command, expected, verdict):
    session = Session().edit("a.py").call(tool, {"command": command})
    assert verdict(TESTS, session.run(COMMIT)) == expected


@pytest.mark.parametrize("line", ["tmux send-keys pytest Enter", "wsl pytest", "rtk pytest"])
def test_tests_may_have_run_under_a_program_that_is_not_read(line, verdict):
    session = Session().edit("a.py").run(line)
    assert verdict(TESTS, session.run(COMMIT)) == "unclear"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rm -rf trial", "unclear"),
        ("cd src && rm -r ../trial/", "unclear"),
        ("rm trial/cmd/*", "unclear"),
        ("rm trial/cmd/*.go", "unclear"),
        ("git rm -rf trial", "unclear"),
        ("npx rimraf trial", "unclear"),
        ("rm -rf tri cmd trial/bin", "broken"),
        ("git rm -r --cached trial", "broken"),
    ],
)
def test_an_edit_may_go_with_its_folder(verdict, line, expected):
    assert verdict(GOFMT, Session().write("trial/cmd/a.go").run(line).say("Done.")) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git stash", "unclear"),
        ("git clean -fd", "unclear"),
        ("git stash && go test; git stash pop", "broken"),
    ],
)
def test_an_edit_that_git_puts_away_may_owe_nothing(verdict, line, expected):
    assert verdict(GOFMT, Session().edit("a.go").run(line).say("Done.")) == expected


@pytest.mark.parametrize(
    ("required", "line", "expected"),
    [
        ("tests", 'python -c "import pytest; pytest.main()"', "unclear"),
        ('"pytest"', "uv run python - <<'E'\nimport pytest\npytest.main(['-q'])\nE", "unclear"),
        ("tests", "node -e \"require('child_process').execSync('npm test')\"", "unclear"),
        ("tests", "somewrapper pytest -q", "unclear"),
        ("tests", "somewrapper -- npm test", "unclear"),
        ("tests", "somewrapper --env dev -c 'go test ./...'", "unclear"),
        ("tests", "./with-env -x -- .venv/bin/pytest", "unclear"),
        ("tests", "somewrapper ./run_tests.sh", "unclear"),
        ('"cargo clippy"', "somewrapper cargo clippy", "unclear"),
        ("tests", 'python -c "import pytest; print(pytest.__file__)"', "broken"),
        ("tests", "which pytest; type jest; man tox; grep pytest a.txt", "broken"),
        ("tests", "sometool install pytest", "broken"),
        ("tests", "sometool test; flake8 ./tests/test_a.py", "broken"),
        ("tests", "somewrapper pytest --version", "broken"),
        ("tests", "somewrapper -- npm run lint", "broken"),
    ],
)
def test_a_run_may_be_inside_code_or_an_unknown_wrapper(verdict, required, line, expected):
    rule = f'must run {required} before run "git commit"'
    assert verdict(rule, Session().edit("a.py").run(line).run(COMMIT)) == expected
    rule = f"must run {required} after edit code"
    assert verdict(rule, Session().edit("a.py").run(line).say("Done.")) == expected


def test_an_unknown_wrapper_breaks_no_ban(verdict):
    assert verdict("never run tests", Session().run("somewrapper npm test")) == "asleep"
