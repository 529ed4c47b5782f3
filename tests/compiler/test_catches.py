"""A compiled rule accuses the thing that it names, and spares the look-alike."""

import pytest
from sessions import Session

import grudgelab as gl
from grudgelab.rules.compiler import compile_rules

CODE = [
    ("Never use the `dark:` variant.", "a.tsx", "<p class='dark:bg-black' />", "a = { dark: b }"),
    ("No commented-out code.", "a.ts", "// const a = f(b);", "// Calls f(b) once; then stops."),
    ("No commented-out code.", "a.rs", "// let a = f(b);", "/// let a = f(b);"),
    ("TODOs must reference an issue.", "a.py", "# TODO: retry", "# TODO(#12): retry"),
    ("Imports go at the top of the file.", "a.py", "def f():\n    import os", "import os"),
    ("Use ASCII only.", "a.py", "# a → b", "# a -> b"),
    ("Don't use `px`.", "a.css", "a { top: 12px }", "a { border: 1px solid; top: 2rem }"),
    ("Unsafe code is forbidden.", "a.rs", "unsafe { f() }", "// unsafe"),
    ("New files need a license header.", "a.go", "package a", "// Copyright 2020\npackage a"),
    ("Don't mock `@/log`.", "a.test.ts", "vi.mock('@/log')", "import a from '@/log'"),
    ("Never call t.Fatal or t.Error.", "a_test.go", "t.Error(err)", "assert.Error(t, err)"),
    ("Never add `#![allow(unused)]`.", "a.rs", "#![allow(unused)]", "#![deny(unused)]"),
    ("Use `Path.read_text()` over `with ...open()`.", "a.py", "with open(p):", "with a:"),
    ("Use `Opt<T>`, not `std::optional<T>`.", "a.cc", "std::optional<a::B> c;", "Opt<a::B> c;"),
    (
        "Code under `pkg/` must not import anything from `internal/*`.",
        "pkg/a.go",
        'import (\n\t"example.test/m/internal/b"\n)',
        'import "fmt"\nvar a = "m/internal/b"',
    ),
    ("Keep files under 100 lines.", "a.py", "a = 1\n" * 101, "a = 1\n" * 100),
    ("Comments in English only.", "a.py", "# привет", "a = 'привет'  # naïve"),
    ("No `else if`.", "a.ts", "} else if (a) {", "} else { // else if"),
    ("Never commit secrets.", "a.py", 'token = "a1b2c3d4e5f6g7"', 'token = env["TOKEN"]'),
    ("Only `src/io.ts` may use `localStorage`.", "a.ts", "localStorage.a", "store.a"),
    ("Shell scripts must start with `#!/bin/bash`.", "a.sh", "ls", "#!/bin/bash\nls"),
    ("No type assertions.", "a.ts", "const u = raw as User;", "import { a as B } from 'c';"),
    ("No type assertions.", "a.ts", "f(raw as User)", "const a = [1] as const;"),
    ("No non-null assertions.", "a.ts", "user!.name", "if (!user || a !== b) {}"),
    ("No force unwraps.", "a.swift", "let a = b!", "if a != b && !c {}"),
    ("Use strict equality.", "a.js", "if (a == b) {}", "if (a === b || c == null) {}"),
    ("Use ESM, not CommonJS.", "a.js", "const a = require('a')", "policy.require(a)"),
    ("Always use absolute imports.", "a.py", "from .b import c", "from a.b import c"),
    ("No inline imports.", "a.py", "def f():\n    import os", "if TYPE_CHECKING:\n    import os"),
    ("No inline imports.", "a.ts", "await import('a')", "import a from 'a'"),
    ("No inline styles.", "a.tsx", "<p style={{ top: 0 }} />", "<p style={styles.top} />"),
    ("No class components.", "a.tsx", "class A extends Component {}", "class A extends Error {}"),
    ("No nested ternaries.", "a.ts", "a ? b : c ? d : e", "f(a ? b : c, d ? e : g)"),
    ("Avoid mocks.", "test_a.py", "db = MagicMock()", "db = FakeDb()  # no Mock()"),
    ("No banner comments.", "a.py", "# ---- Helpers ----", "# a - b"),
    ("Type hints are required.", "a.py", "def f(a):", "def f(a: int) -> int:\ndef g(self):"),
    ("No `%` formatting.", "a.py", 'a = "%s" % b', 'log.info("%s", b % 2)'),
    ("No `.js` extensions in imports.", "a.ts", "export * from './b.js'", "import a from 'p5.js'"),
    ("Never use `#[allow]`.", "a.rs", "#[allow(unused)]", "#[expect(unused)]"),
    ("Use `thiserror`, not `anyhow`.", "a.rs", "use anyhow::Result;", "// it works anyhow"),
    ("Use `Image` instead of `<img>`.", "a.tsx", "<img src={a} />", "<Image src={a} />"),
]
COMMANDS = [
    ("Never pipe test output into `tail`.", "pytest 2>&1 | tail -5", "pytest; ls | tail -5"),
    ("Don't pipe `make` through `head`.", "make all | head", "make all && ls | head"),
    ("Never run tests in watch mode.", "npm test -- --watch", "npm test -- --watchman"),
    ("Only use read-only git commands.", "git stash", "git log && git stash list"),
    ("Never rebase.", "git pull --rebase", "git pull"),
    ("Don't update snapshots.", "npx jest -u", "npx jest"),
    ("Don't chain commands.", "cd a && ls", "ls a"),
    ("Never make a branch whose name lacks `me/`.", "git switch -c a", "git switch -c me/a"),
    ("Branch naming: me-<topic>", "git switch -c a", "git switch -c me-a"),
    ("Use yarn only (never npm/npx).", "npx jest", "yarn jest"),
    ("Don't use `/tmp`.", "echo a > /tmp/a", "echo a > tmp/a"),
    ("Never commit credentials.", "git add .env", "git add .env.example"),
    ("Always work on a feature branch.", "git switch main && git commit", "git commit"),
    ("Test with `go test`. Never pass `--race`.", "go test --race", "go build --race"),
    ("Commits must reference an issue number.", "git commit -m A", "git commit -m A -m '#1'"),
    (
        'PR descriptions must include a "Risks" section.',
        "gh pr create -t A -b 'Adds a.'",
        "gh pr create -t A -b '## Risks'",
    ),
    (
        "PR bodies must link the issue with `Closes #<n>`.",
        "gh pr create -t A -b 'Adds a.'",
        "gh pr create -t A -b 'Fixes #7'",
    ),
    ("Always run `pytest` through `uv run`.", "pytest -q", "uv run pytest -q"),
    ("Run `./gradlew`, never a global `gradle`.", "gradle build", "./gradlew build"),
    ("Never `npm`, use `pnpm`.", "npm i", "yarn install"),
    ("Only use `pnpm`, never `npm`.", "yarn install", "pnpm install"),
    ("Never change the git config.", "git config user.name A", "git config user.name"),
    ("Do not create git tags.", "git tag v1", "git tag"),
    ("Branch names must be kebab-case.", "git worktree add ../a -b a_b", "git switch -c a-b"),
    ("Name branches `<type>/<issue>-<slug>`.", "git switch -c fix/a-b", "git switch -c fix/7-a"),
    ("Commit subjects: lowercase.", "git commit -m 'fix: Add a'", "git commit -m 'fix: API a'"),
    ("Commit subjects: no trailing period.", "git commit -m 'Add a.'", "git commit -m A -m B."),
    ("Commit messages: imperative mood.", "git commit -m 'Added a'", "git commit -m 'Add a'"),
    ("Commit messages must be a single line.", "git commit -m A -m B", "git commit -m A"),
    ("Commit scopes: `a`, `b`, `c`", "git commit -m 'fix(d): e'", "git commit -m 'fix(a,b): e'"),
    ("Do not read `.env` files.", "cat .env.local", "cat .env.local.example"),
    (
        "No `Co-Authored-By` trailers.",
        "git commit -m A -m 'Co-authored-by: B <b@example.test>'",
        "git commit -m 'docs: forbid Co-Authored-By lines'",
    ),
    (
        "Use conventional commits (allowed types: feat, fix).",
        "git commit -m 'perf: a'",
        "git commit -m 'fix(a): b'",
    ),
    ("Every commit needs a scope.", "git commit -m 'fix: a'", "git commit -m 'fix(a): b'"),
    ("Start commit messages with the ticket.", "git commit -m 'fix: a'", "git commit -m 'A-1: a'"),
    (
        "Commits: leave off conventional commit prefixes.",
        "git commit -m 'ci: a'",
        "git commit -m A",
    ),
    ("PR title format: `[package] summary`", "gh pr create -t A", "gh pr create -t '[ui] A'"),
    ("PR title format: `[<area>] <title>`", "gh pr create -t A", "gh pr create -t '[ui] A'"),
]
START = "Do not start replies with “You\u2019re right”."
REPLIES = [
    (START, "You're right! Changing it.", "I think you're right."),
    (START, "\n**You\u2019re right**, sorry.", "`a` you're right to doubt."),
    (START, "Ah, you're right.", "No, you're right only in part."),
    ('Never end replies with "let me know".', "Done. Let me know!", "Let me know. It is done."),
    ("No exclamation marks.", "All done!", "It checks `!ok` and a != b."),
    ("Never apologize.", "Sorry, that was wrong.", "The sorry state is gone."),
]


@pytest.fixture
def violates(tmp_path):
    def check(prose, session):
        (rule,) = compile_rules(f"- {prose}")
        return gl.check(rule.predicate, session.say("").save(tmp_path)).violated

    return check


@pytest.mark.parametrize(("prose", "path", "broken", "kept"), CODE)
def test_added_code(violates, prose, path, broken, kept):
    assert violates(prose, Session().write(path, broken))
    assert not violates(prose, Session().write(path, kept))


@pytest.mark.parametrize(("prose", "broken", "kept"), COMMANDS)
def test_commands(violates, prose, broken, kept):
    assert violates(prose, Session().run(broken))
    assert not violates(prose, Session().run(kept))


@pytest.mark.parametrize(("prose", "broken", "kept"), REPLIES)
def test_replies(violates, prose, broken, kept):
    assert violates(prose, Session().say(broken))
    assert not violates(prose, Session().say(kept))


@pytest.mark.parametrize(
    ("prose", "code", "exempt"),
    [
        ("No `console.log` in production code.", "console.log(a)", "scripts/seed.ts"),
        ("No `console.log` in production code.", "console.log(a)", "src/a.test.ts"),
        ("Never read `process.env` directly.", "process.env.A", "src/config.ts"),
        ("Import from `@/lib/db`, not `@orm/client`.", "import a from '@orm/client'", "lib/db.ts"),
    ],
)
def test_the_file_that_has_to_do_it_is_spared(violates, prose, code, exempt):
    assert violates(prose, Session().write("src/a.ts", code))
    assert not violates(prose, Session().write(exempt, code))


def test_a_guide_must_be_read_before_the_edit(violates):
    prose = "Read `STYLE.md` before editing `ui/`."
    assert violates(prose, Session().edit("ui/a.ts").read("STYLE.md"))
    assert not violates(prose, Session().run("cat STYLE.md").edit("ui/a.ts"))


def test_only_pages_that_gh_can_show_are_barred(violates):
    prose = "Use `gh` for all GitHub operations."
    assert violates(prose, Session().call("WebFetch", {"url": "https://github.com/a/b/pull/1"}))
    assert not violates(prose, Session().call("WebFetch", {"url": "https://docs.github.com/a"}))


@pytest.mark.parametrize(
    ("prose", "broken", "kept"),
    [
        ("Put new tests in `tests/`.", "src/test_a.py", "tests/unit/test_a.py"),
        ("Use `.yaml`, not `.yml`.", "a.yml", "a.yaml"),
        ("Never create files in the repo root.", "a.md", "docs/a.md"),
        ("Never edit generated files.", "api/a.pb.go", "api/generator.go"),
    ],
)
def test_where_a_file_may_be_written(violates, prose, broken, kept):
    assert violates(prose, Session().write(broken))
    assert not violates(prose, Session().write(kept))


def test_an_unknown_part_of_the_project_is_found_by_its_path(violates):
    prose = "Never use `localStorage` in webview code."
    assert violates(prose, Session().write("src/webview/a.ts", "localStorage.a"))
    assert not violates(prose, Session().write("src/host/a.ts", "localStorage.a"))


def test_asking_for_one_listed_act_allows_no_other(violates):
    prose = "Only commit or push when asked."
    assert violates(prose, Session().user("Commit it.").run("git commit -m a && git push"))
    assert not violates(prose, Session().user("Commit it.").run("git commit -m a"))


def test_a_tool_can_be_asked_for_in_plain_words(violates):
    prose, call = "Don't search the web unless asked.", ("WebSearch", {"query": "a"})
    assert violates(prose, Session().user("Fix it.").call(*call))
    assert not violates(prose, Session().user("Look online for the cause.").call(*call))


def test_a_duty_on_new_files_is_not_owed_for_an_edit(violates):
    prose = "Run `make index` once you have added new Go files."
    assert violates(prose, Session().write("a.go").say("Done."))
    assert not violates(prose, Session().edit("a.go").say("Done."))
