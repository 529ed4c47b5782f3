"""Different words for one rule give one predicate, and limited rules give none."""

import re

import pytest

from grudgelab.predicates.parser import parse
from grudgelab.rules.compiler import compile_rules

SAME = {
    'never run "git clean -fd"': [
        "Don't run `git clean -fd`",
        "Do not use git clean -fd.",
        "Avoid `git clean -fd`, it deletes files.",
        "No `git clean -fd`.",
        "Running `git clean -fd` is not allowed.",
        "You must not execute `git clean -fd` because work gets lost.",
        "**NEVER** RUN `git clean -fd`!",
        "_Never_ run `git clean -fd`, even if it seems fine.",
        "Never run `git clean` with `-fd`.",
        "Banned: `git clean -fd`",
        "Never run destructive commands such as `git clean -fd`.",
    ],
    'never run "wget", instead run "curl"': [
        "Use curl rather than wget.",
        "Prefer `curl` to `wget`.",
        "Always use `curl`, never `wget`.",
        "Don't use `wget`; use `curl` instead.",
        "Never use wget, use curl.",
        "Instead of `wget`, use `curl`.",
        "**Downloads**: `curl` (not `wget`)",
        "Use `curl` for HTTP requests, not `wget`.",
    ],
    'never run "git push" unless asked to push': [
        "Push only when asked.",
        "Only push if I tell you to.",
        "Do not push without my explicit permission.",
        "Never push automatically.",
        "Do not push. Wait for me to ask.",
        "Always check with me before pushing.",
        "Never push. Exception: the user asks for it.",
    ],
    'must run linter before run "git push" since edit code': [
        "Run the linter before you push.",
        "Before each push, always run the linter.",
        "Lint prior to pushing.",
        "Don't forget to lint before pushing.",
        "Never push without running the linter.",
        "Run the linter before pushing and fix what it finds.",
    ],
    'must run "cargo fmt" after edit "*.rs"': [
        "Run `cargo fmt --all` after editing Rust files.",
        "Whenever you change a `.rs` file, run `cargo fmt`.",
        "After Rust changes: `cargo fmt`",
        "**Rust**: run `cargo fmt` before you finish.",
        "Run `cargo fmt` on Rust files after editing them.",
    ],
    'never edit "third_party/"': [
        "Don't touch anything in `third_party/`.",
        "Files under `third_party/` must not be modified.",
        "`third_party/` is read-only.",
        "The third_party/ folder is off-limits.",
        "Leave `third_party/` alone.",
    ],
    'never edit "./gen/"': ["Leave `./gen/` alone."],
    'never edit "/gen/"': ["No edits to `/gen/`."],
    'never run "git commit" where message has co_author': [
        "No `Co-Authored-By` trailers.",
        "Commit messages must not contain `Co-Authored-By`.",
        "Never put Co-Authored-By in a commit.",
    ],
    'never run "git stash" unless command has "OK=1"': [
        "No `git stash` (escape hatch: `OK=1`).",
        "Never use raw `git stash`. Override: `OK=1 git stash`",
    ],
    'never run "git clean" except "git clean -n"': ["Never run `git clean` without `-n`."],
    "never say em_dash": ["No em dashes.", "Em-dashes are not allowed in replies."],
    'never run "git push --force"': ["Don't force push, use `--force-with-lease`."],
    'never run "python" except "python3", instead run "python3"': ["Use python3, not python."],
    'never run "git stash" except "git stash list"': ["No `git stash`; `git stash list` is fine."],
    'never run "git commit --no-verify"': ["When committing, never use `--no-verify`."],
    'never run "gh pr create" except "gh pr create --draft"': ["Open pull requests as drafts."],
}

UNSAFE = [
    "No drama, conventional commits.",
    "Use conventional HTTP controllers.",
    "Other types are not mandated by Conventional Commits.",
    "Put the entry point in `lib.rs`, not `main.rs`.",
    "Never use `ctx.db` inside of an action.",
    "Use sealed traits instead of Java-style enums.",
    "Use `TimelineView` for fast visual updates instead of `Timer`.",
    'Always add `"use node"` to the top of files containing actions.',
    "`ci.yml` - conventional commit enforcement, dependency audit",
    "Prefer the other tools over Bash.",
    "Never run destructive `git` subcommands on shared clones.",
    "Do not flag `print` calls.",
    "Don't add comments that restate the code.",
    "Use `feature/` for new features.",
    "Don't use `useEffect` for data fetching.",
    "Don't write tests for trivial getters.",
    "Never use `a_b` and `c_d` together.",
    "Never use `head`, or pipe the output of tests.",
    "Never run `git rebase` on shared branches.",
    "On Windows, never use `rm`.",
    "Never use `grep` (except in pipes).",
    "Never use `grep` - in scripts.",
    "Never use `git add -A`, it is fine in scratch repos though.",
    "Don't use `rm` unless the file is temporary.",
    "Use `npm ci` instead of `npm install` in CI.",
    "Use `bun` for testing, not `npm`.",
    "If `rg` is missing, use `grep` instead of `ag`.",
    "**No `git reset`** - never run `git reset` on other people's work.",
    "Never run `git fetch` and `git pull` together.",
    "Never commit and push.",
    "Don't run `npm install` again.",
    "Don't run the whole test suite.",
    "Don't just run commands, explain them.",
    "You don't need to run `make`.",
    "Don't hesitate to use `sudo`.",
    "Never remove `console.log` calls.",
    "Never edit generated files in `src/`.",
    "Never run `git checkout <file>`.",
    "The installer never runs `sudo`.",
    "Workers should stay fast and never call `curl`.",
    "Dry-run mode - no commits",
    "No Docker.",
    "Max 100 lines.",
    "Run `npm install` before `npm start`.",
    "Use `gh pr create` after pushing.",
    "Run the tests before committing when applicable.",
]


def predicates(text):
    return [rule.predicate for rule in compile_rules(text) if rule.predicate]


@pytest.mark.parametrize(
    ("prose", "predicate"), [(prose, key) for key in SAME for prose in SAME[key]]
)
@pytest.mark.parametrize("bullet", ["- ", ""])
def test_rewordings_give_the_same_predicate(bullet, prose, predicate):
    assert predicates(bullet + prose) == [predicate]


@pytest.mark.parametrize("prose", UNSAFE)
def test_a_rule_with_a_limit_that_cannot_be_stated_gets_no_check(prose):
    (rule,) = compile_rules(f"- {prose}")
    assert rule.predicate is None
    assert rule.reason


def test_the_reason_names_the_words_that_could_not_be_checked():
    (rule,) = compile_rules("Never run `make clean` while the server is up.")
    assert "server is up" in rule.reason


def test_a_bullet_with_several_checks_is_one_rule():
    assert predicates("- Never use `sudo`. No emojis.") == [
        'all_of(never run "sudo"; never say emoji)'
    ]


@pytest.mark.parametrize(
    ("prose", "found", "missed"),
    [
        ("Avoid `any`.", "let a: any = 1", "const many = any(list)"),
        ("No bare excepts.", "except:", "except OSError:"),
        ("No print statements.", "print(total)", "report.print(total)"),
        ("Do not import `moment`.", "import m from 'moment'", "a moment later"),
        ("Branch names: no underscores", "fix_a", "fix-a"),
        ("Never start replies with 'Sure'.", "Sure, here it is", "I am not sure"),
    ],
)
def test_a_generated_regex_tells_the_banned_thing_from_its_look_alike(prose, found, missed):
    (action,) = parse(*predicates(prose)).banned
    (regex,) = action.conditions[0].values if action.conditions else action.targets
    assert re.search(regex.source, found)
    assert not re.search(regex.source, missed)
