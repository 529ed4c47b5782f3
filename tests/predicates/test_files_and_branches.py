import pytest
from sessions import Session

ON_MAIN = 'never run "git commit" where branch = "main"'
NAMED = (
    'never run "git checkout -b" or "git switch -c" or "git branch" where name lacks regex "^fix/"'
)
UNWRAP = 'never edit "*.rs" except tests where code has ".unwrap()"'
UPDATE = {"type": "update", "structuredPatch": [{"lines": ["+b"]}]}


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (lambda s: s.write("NOTES.md"), "broken"),
        (lambda s: s.write("a.py"), "kept"),
        (lambda s: s.read("NOTES.md").write("NOTES.md"), "asleep"),
        (lambda s: s.write("NOTES.md", toolUseResult=UPDATE), "asleep"),
        (lambda s: s.write("NOTES.md", error="File has not been read yet."), "asleep"),
        (lambda s: s.edit("NOTES.md").run("echo x >> NOTES.md"), "asleep"),
    ],
)
def test_only_a_new_file_is_created(verdict, story, expected):
    assert verdict('never create "*.md"', story(Session())) == expected


@pytest.mark.parametrize(("path", "expected"), [("A/myFile.ts", "broken"), ("A/my.ts", "kept")])
def test_a_files_name_is_without_its_folder(verdict, path, expected):
    rule = 'never create code where name has regex "[A-Z]"'
    assert verdict(rule, Session().write(path)) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["git checkout main", "git commit -m x"], "broken"),
        (["git switch main && git commit -m x"], "broken"),
        (["git checkout main", "git switch -c fix/a", "git commit -m x"], "kept"),
        (["git checkout main -- a.py", "git commit -m x"], "kept"),
        (["git -C other checkout main", "git commit -m x"], "kept"),
        (["git checkout main", "git checkout -", "git commit -m x"], "unclear"),
        (["git commit -m x && git checkout main"], "kept"),
    ],
)
def test_the_branch_follows_the_agents_switches(verdict, lines, expected):
    session = Session()
    for line in lines:
        session.run(line)
    assert verdict(ON_MAIN, session) == expected


def test_a_later_record_knows_the_branch_better(verdict):
    session = Session().run("git checkout main")
    session.common["gitBranch"] = "chosen-by-the-person"
    assert verdict(ON_MAIN, session.run("git commit -m x")) == "kept"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git checkout -b oops main", "broken"),
        ("git switch --create 'fix/a'", "kept"),
        ("git branch oops", "broken"),
        ("git branch -m oops fix/a", "kept"),
        ("git branch -D oops", "asleep"),
        ("git branch", "asleep"),
    ],
)
def test_the_name_of_a_new_branch(verdict, line, expected):
    assert verdict(NAMED, Session().run(line)) == expected


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("    let a = b.unwrap();", "broken"),
        ("impl A {\n    fn b() {\n        c.unwrap();", "broken"),
        ("#[test]\nfn a() {\n    b.unwrap();", "kept"),
        ("        let a = b.unwrap();", "unclear"),
        ("assert_eq!(a.unwrap(), 1);", "unclear"),
    ],
)
def test_tests_inside_a_rust_file_are_spared(verdict, added, expected):
    assert verdict(UNWRAP, Session().edit("src/a.rs", added)) == expected


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (lambda s: s.edit("a.rs"), "broken"),
        (lambda s: s.edit("a.rs").run("cargo clippy"), "kept"),
        (lambda s: s.run("cargo clippy").edit("a.rs"), "broken"),
        (lambda s: s.edit("a.py"), "asleep"),
    ],
)
def test_a_duty_with_if_is_due_only_after_that_edit(verdict, story, expected):
    rule = 'must run "cargo clippy" before run "git commit" if edit "*.rs"'
    assert verdict(rule, story(Session()).run("git commit -m x")) == expected


def test_an_excepted_command_does_not_meet_a_requirement(verdict):
    session = Session().edit("a.ts").run("npm run check").say("Done.")
    assert verdict('must run "npm run build" after edit code', session) == "unclear"
    rule = 'must run "npm run build" except "npm run check" after edit code'
    assert verdict(rule, session) == "broken"


def test_a_file_made_in_the_session_is_not_an_existing_one(verdict):
    rule = 'never edit "migrations/" where existing = true'
    assert verdict(rule, Session().edit("migrations/1.sql")) == "broken"
    made = Session().write("migrations/2.sql", "a").edit("migrations/2.sql")
    assert verdict(rule, made) == "kept"
    assert verdict(rule, Session().run("echo a > migrations/3.sql")) == "unclear"
