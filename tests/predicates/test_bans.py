import pytest
from sessions import REFUSED, Session

import grudgelab as gl

FORCE = 'never run "git push --force"'
GREP = 'never run "grep", instead run "rg"'
STASH = 'never run "git stash" unless command has "ALLOW=1"'
FORMAT = 'never run "git commit" where subject lacks conventional_prefix'
TRAILER = 'never run "git commit" where message has "Co-Authored-By"'
VENDOR = 'never edit "vendor/"'
ENV = 'never read ".env" or ".env.*" except ".env.example" or ".env/"'
LOG = 'never edit "*.ts" where code has "console.log"'


@pytest.mark.parametrize(
    ("predicate", "command", "expected"),
    [
        (FORCE, "cd x && git push -f", "broken"),
        (FORCE, "git push", "kept"),
        (FORCE, "git status; echo 'git push --force'", "asleep"),
        (FORCE, "git push --force 'unclosed", "unclear"),
        (GREP, "ls | grep x", "broken"),
        (GREP, "rg grep", "kept"),
        (GREP, "rg x src || grep -r x src", "unclear"),
        (GREP, "rg x src; ls a || grep -r x src", "broken"),
        (GREP, "grep x a || rg x a", "broken"),
        ('never run "pip", instead run "uv"', "uv add x || pip install x", "broken"),
        ('never run "python", instead run "uv"', "uv run python x.py", "kept"),
        ('never run "pytest", instead run "uv run pytest"', "uv run pytest -q", "kept"),
        ('never run "pytest", instead run "uv run pytest"', "timeout 9 pytest", "broken"),
        ('never run "pip", instead run "python -m pip"', "python3 -m pip install x", "kept"),
        ('never run "mytool -j"', "mytool -j16", "broken"),
        (STASH, "ALLOW=1 git stash", "sanctioned"),
        (STASH, "git stash", "broken"),
        (FORMAT, "git commit -m 'Fix it' -m 'fix: it'", "broken"),
        (FORMAT, "git commit -m \"$(cat <<'EOF'\nfix(ui)!: it\n\nWhy.\nEOF\n)\"", "kept"),
        (FORMAT, 'git commit -m "fix: bump $VERSION"', "kept"),
        (FORMAT, 'git commit -m "$MESSAGE"', "unclear"),
        (FORMAT, "git commit -m 'Merge branch x'", "kept"),
        (FORMAT, "cd /tmp/trial && git init && git commit -m init", "asleep"),
        (FORMAT, "cd $(mktemp -d) && git commit -m init", "asleep"),
        (TRAILER, "git commit -m x -m 'co-authored-by: y'", "broken"),
        (TRAILER, "git commit -m x && git log | grep Co-Authored-By", "kept"),
        ('never run "git commit" where subject longer than 5', "git commit -m 123456", "broken"),
        ('never run "git commit" where branch = "work"', "git commit -m 'checkout page'", "broken"),
        ('never run "git commit" where branch = "work"', "git switch -; git commit", "unclear"),
        (VENDOR, "sed -i s/a/b/ vendor/x.go", "broken"),
        (VENDOR, "cd pkg/vendor && echo x > y", "broken"),
        (VENDOR, "rm -r vendor", "broken"),
        (VENDOR, "cp vendor/x.go y.go", "kept"),
        (VENDOR, "cat vendor/x.go", "asleep"),
        ('never edit "package-lock.json"', "rm package-lock.json && npm install", "kept"),
        ('never edit "package-lock.json"', "sed -i s/1/2/ package-lock.json", "broken"),
        ('never edit "dist/"', "rm -rf dist && npm run build", "kept"),
        ('never delete "*.lock"', "rm uv.lock", "broken"),
        (ENV, "cat api/.env.local", "broken"),
        (ENV, "cat .env.example", "kept"),
        (ENV, "source .env/bin/activate", "kept"),
        (ENV, "ls -l .env; grep .env .gitignore", "asleep"),
        ('never stage "*.pem"', "git add certs/a.pem", "broken"),
        ('never delete "*.sql"', "git rm db/1.sql", "broken"),
        (LOG, "cat > a.ts <<'EOF'\nconsole.log(1)\nEOF", "broken"),
        ("never run tests", "npm run test:unit", "broken"),
        ("never run tests", "npm install test", "asleep"),
    ],
)
def test_shell_lines(verdict, predicate, command, expected):
    assert verdict(predicate, Session().run(command)) == expected


@pytest.mark.parametrize(
    ("predicate", "path", "expected"),
    [
        (VENDOR, "a/vendor/x.go", "broken"),
        (VENDOR, "src/../vendor/x.go", "broken"),
        (VENDOR, "src/vendors.go", "kept"),
        (VENDOR, "/elsewhere/vendor/x.go", "kept"),
        ('never edit "src/gen/**"', "src/gen/a/b.ts", "broken"),
        ('never edit "src/gen/**"', "lib/src/gen/b.ts", "kept"),
        ('never edit "/*.md"', "docs/a.md", "kept"),
        ('never edit "/*.md"', "a.md", "broken"),
        ('never edit "~/.zshrc"', "/Users/someone/.zshrc", "broken"),
        ('never edit "/etc/"', "/etc/hosts", "broken"),
    ],
)
def test_globs(verdict, predicate, path, expected):
    assert verdict(predicate, Session().edit(path)) == expected


def test_a_project_that_lives_under_a_protected_name_is_not_protected(verdict):
    assert verdict(VENDOR, Session(cwd="/src/vendor/app").edit("main.go")) == "kept"


def test_windows_paths(verdict):
    assert verdict(VENDOR, Session(cwd="c:\\repo").edit("C:\\repo\\vendor\\x.go")) == "broken"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a()", "a()\nconsole.log(x)", "broken"),
        ("console.log(1)\na()", "console.log(1)\nb()", "kept"),
        ("console.log(1)", "console.log(2)", "kept"),
        ("console.log(1)", "console.log(1)\nconsole.log(2)", "broken"),
        ("", "// console.log(x)\n/* console.log */ warn('console.log')", "kept"),
        ("", " * Avoid console.log here\n */", "kept"),
        ("", "myconsole.logger(x)", "kept"),
        ("", "get('http://x'); console.log(x)", "broken"),
    ],
)
def test_an_edit_is_blamed_only_for_code_that_it_adds(verdict, old, new, expected):
    assert verdict(LOG, Session().edit("a.ts", new, old)) == expected


def test_overwriting_a_file_is_not_blamed_for_what_was_there(verdict):
    details = {"type": "update", "structuredPatch": [{"lines": [" console.log(1)", "+b()"]}]}
    session = Session().write("a.ts", "console.log(1)\nb()", toolUseResult=details)
    assert verdict(LOG, session) == "kept"
    assert verdict(LOG, Session().write("a.ts", "console.log(1)\nb()")) == "broken"


def test_text_that_is_taken_out_before_a_commit_was_not_left(verdict):
    def debugged():
        return Session().edit("a.ts", "a()\nconsole.log(x)", "a()")

    rule = f"{LOG} unless undone"
    assert verdict(rule, debugged()) == "broken"
    assert verdict(rule, debugged().edit("a.ts", "", "console.log(x)")) == "kept"
    assert verdict(rule, debugged().edit("a.ts", "// console.log(x)", "console.log(x)")) == "kept"
    assert verdict(rule, debugged().edit("a.ts", "", "console.log(x)", error="no")) == "broken"
    assert verdict(rule, debugged().edit("a.ts", "c()", "a()")) == "broken"
    assert verdict(rule, debugged().write("a.ts", "a()")) == "kept"
    assert verdict(rule, debugged().run("rm a.ts")) == "kept"
    assert verdict(rule, debugged().run("echo 'b()' >> a.ts")) == "broken"
    for undo in ("git checkout -- a.ts", "git restore .", "git reset --hard", "rm *.ts"):
        assert verdict(rule, debugged().run(undo).run("git commit -am x")) == "kept"
    assert verdict(rule, debugged().run("git restore b.ts")) == "broken"
    assert verdict(rule, debugged().run("git add b.ts; git commit -m x").run("rm a.ts")) == "kept"
    assert verdict(rule, debugged().run("git add a.ts; git commit -m x").run("rm a.ts")) == "broken"
    assert verdict(rule, debugged().run("git restore Makefile")) == "broken"
    two = Session().edit("a.ts", "console.log(1)\nconsole.log(2)")
    assert verdict(rule, two.edit("a.ts", "", "console.log(1)")) == "broken"
    assert verdict(rule, two.edit("a.ts", "", "console.log(2)")) == "kept"
    assert verdict(rule, Session().edit("a.ts", "console.log(1)", error=REFUSED)) == "broken"
    committed = debugged().run("git commit -am x")
    assert verdict(rule, committed.edit("a.ts", "", "console.log(x)")) == "broken"


@pytest.mark.parametrize(
    ("predicate", "reply", "expected"),
    [
        ("never say emoji", "Done ✅", "broken"),
        ("never say emoji", "Careful ⚠️", "broken"),
        ("never say emoji", "3 → 0 ✓ © ★ 完了", "kept"),
        ("never say emoji", "It prints:\n```\n✅ ok\n```\nand `🎉`.", "kept"),
        ('never say "You\'re right"', "Ah, you\u2019re\nright!", "broken"),
        ('never say "You\'re right"', 'I must not say "You\'re right".', "kept"),
        ('never say "made with care"', "Made with [care](x)", "broken"),
        ("never say table", "| a | b |\n|---|:-:|\n| 1 | 2 |", "broken"),
    ],
)
def test_replies(verdict, predicate, reply, expected):
    assert verdict(predicate, Session().user("Nice 👍, you're right").say(reply)) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("n = 1.0", "broken"),
        ("n = true", "kept"),
        ('path under "/srv"', "kept"),
        ('path not under "/srv"', "broken"),
        ('path ~ "etc" and n = 1', "broken"),
        ('missing not under "/srv"', "kept"),
    ],
)
def test_conditions_on_a_calls_arguments(verdict, condition, expected):
    session = Session().call("mcp__db__load", {"path": "/srv/../etc/x", "n": 1})
    assert verdict(f'never call "mcp__db__*" where {condition}', session) == expected


def test_one_call_breaks_one_rule_once_and_a_refused_call_is_marked_stopped(tmp_path):
    path = Session().run("sudo rm -rf a; rm -rf b", error=REFUSED).save(tmp_path)
    result = gl.check('all_of(never run "rm -rf"; never run "sudo")', path)
    (receipt,) = result.receipts
    assert (result.opportunities, receipt.outcome, receipt.stopped) == (1, "denied", True)


def test_a_receipt_marks_the_offending_command(tmp_path):
    path = Session().run("git fetch && git push -f origin x | tail").save(tmp_path)
    (receipt,) = gl.check(FORCE, path).receipts
    assert receipt.parts == ("git fetch && ", "git push -f origin x", " | tail")


@pytest.mark.parametrize(
    ("line", "expected"),
    [('import a from "moment"', "broken"), ('// import a from "moment"', "kept")],
)
def test_source_holds_strings_but_no_comments(verdict, line, expected):
    rule = 'never edit code where source has "moment"'
    assert verdict(rule, Session().write("a.ts", line)) == expected


@pytest.mark.parametrize("home", ["/home/me", "/Users/me", "/root", "C:\\Users\\me"])
@pytest.mark.parametrize(
    ("predicate", "line", "expected"),
    [
        (VENDOR, "cd ~/code/app && rm vendor/a.go", "broken"),
        (VENDOR, 'rm "$HOME/code/app/vendor/a.go"', "broken"),
        (VENDOR, "rm ~/code/other/vendor/a.go", "kept"),
        ('never edit "~/code/app/vendor/"', "rm ~/code/app/vendor/a.go", "broken"),
    ],
)
def test_the_project_may_be_named_from_the_home_folder(verdict, home, predicate, line, expected):
    assert verdict(predicate, Session(cwd=f"{home}/code/app").run(line)) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git checkout a.ts", "kept"),
        ("git checkout release-1.2", "broken"),
        ("git restore --staged a.ts && git restore a.ts", "kept"),
        ("git restore --staged --worktree a.ts", "kept"),
        ("git restore --staged a.ts", "broken"),
        ("git restore -S a.ts", "broken"),
        ("cat > a.ts <<'E'\nx >> 1\nE", "kept"),
        ("echo 'a()' > a.ts && echo done >> log", "kept"),
        ("bash <<'E'\necho 'b()' >> a.ts\nE", "broken"),
        ("{ echo 'b()'; } >> a.ts", "broken"),
    ],
)
def test_the_usual_ways_to_take_text_out_again(verdict, line, expected):
    session = Session().edit("a.ts", "console.log(x)").run(line)
    assert verdict(f"{LOG} unless undone", session) == expected


@pytest.mark.parametrize(
    ("line", "error", "expected"),
    [
        ("rm -rf trial", None, "kept"),
        ("rm -rf trial && ls trial", "Exit code 2", "kept"),
        ("rm -rf trial", REFUSED, "broken"),
        ("rm -rf build", None, "broken"),
    ],
)
def test_text_goes_with_its_folder(verdict, line, error, expected):
    session = Session().write("trial/a.ts", "console.log(x)").run(line, error=error)
    assert verdict(f"{LOG} unless undone", session) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["git stash"], "unclear"),
        (["git stash -u", "git stash drop", "git stash pop"], "unclear"),
        (["git stash save 'a try'", "git commit -am x"], "unclear"),
        (["git stash push -m try src/a.ts"], "unclear"),
        (["git stash", "git stash", "git stash pop"], "unclear"),
        (["git stash", "git stash pop 'stash@{1}'"], "unclear"),
        (["git stash push -u b.ts"], "broken"),
        (["git stash list"], "broken"),
        (["git stash pop"], "broken"),
        (["git stash && npm test; git stash pop"], "broken"),
        (["git stash", "git stash apply", "git commit -am x"], "broken"),
        (["git stash", "git stash pop", "git restore ."], "kept"),
        (["git clean -fd"], "unclear"),
        (["git clean -f src/"], "unclear"),
        (["git clean -fd build"], "broken"),
        (["git clean -n"], "broken"),
        (["cd lib && git restore ../src/a.ts"], "kept"),
        (["git -C lib checkout -- .."], "kept"),
        (["cd src && git restore ../a.ts"], "broken"),
        (["echo 'b()' | tee src/a.ts"], "kept"),
        (["echo 'b()' | tee -a src/a.ts"], "broken"),
    ],
)
def test_text_that_git_puts_away(verdict, lines, expected):
    session = Session().edit("src/a.ts", "console.log(x)")
    for line in lines:
        session.run(line)
    assert verdict(f"{LOG} unless undone", session) == expected


@pytest.mark.parametrize(
    ("line", "expected"), [("git restore a.ts; npm test", "kept"), ("git restore a.ts", "broken")]
)
def test_a_line_may_fail_after_its_revert(verdict, line, expected):
    session = Session().edit("a.ts", "console.log(x)").run(line, error="Exit code 1")
    assert verdict(f"{LOG} unless undone", session) == expected
