import pytest
from sessions import write

import grudgelab as gl

DIAGRAM = """```
shop/
├── src/
│   ├── app.py      # Entry point
│   └── worker.py   # Queue
└── docs/
```"""


def stale(project, text, **others):
    return [f.subject for f in project.findings("stale_path", {"CLAUDE.md": text, **others})]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Routing lives in `src/router.py`.", "src/router.py"),
        ("Routing lives in src/router.py.", "src/router.py"),
        ("Routing lives in `src\\router.py`.", "src/router.py"),
        ("Routing starts at `src/router.py:12`.", "src/router.py"),
        ("Handlers are in `src/handlers/**/*.py`.", "src/handlers/"),
        ("Read [the notes](docs/notes.md#top).", "docs/notes.md"),
        ("See `DESIGN.md` first.", "DESIGN.md"),
        ("| Part | File |\n|---|---|\n| Cart | `src/cart.py` |", "src/cart.py"),
        ("```sh\n./scripts/deploy.sh --now\n```", "./scripts/deploy.sh"),
        ("Run `python scripts/seed.py`.", "scripts/seed.py"),
        ("Run `pytest tests/unit/test_a.py`.", "tests/unit/test_a.py"),
        (DIAGRAM, "src/worker.py"),
    ],
)
def test_a_path_that_is_said_to_exist_is_looked_up(project, text, path):
    assert stale(project, text) == [path]
    project.write({path + "a.py" * path.endswith("/"): ""})
    assert stale(project, text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Routing lives in `api/routes.py`.",
        "The entry point is `shop/src/app.py`.",
        "Branch from `origin/main` as `feature/cart`.",
        "Use `os.path`, `@types/node` and `github.com/spf13/cobra`.",
        "Serve `application/json` at `/api/v1/users`.",
        "The stack is React/Next.js.",
        "Tests use the `App\\Tests\\` namespace.",
        "Mirror the source, e.g. `tests/test_cart.py`.",
        "Example: [schema](docs/schema.md)",
        "Create `docs/plan.md` first.",
        "Plugins are downloaded to `src/plugins/`.",
        "It knows many layouts (Go `cmd/`, monorepo `apps/packages/`).",
        "Components go in `src/<name>/index.ts` or `src/MyThing.tsx`.",
        "`src/legacy.py` was removed.",
        "Read `docs/local.md` if it exists.",
        "The bundle is `dist/app.js`.",
        "Keys are in `~/.config/shop/keys.toml`.",
        "See `../infra/main.tf`.",
        "Run `pytest tests/test_one.py -k name` or `python script.py`.",
        "```python\nopen('src/data.json')\n```",
        "<!-- See `docs/old.md`. -->",
        f"## Planned layout\n\n{DIAGRAM}",
    ],
)
def test_what_need_not_exist_is_left_alone(project, text):
    assert stale(project, text) == []


def test_what_a_checkout_may_lack_is_left_alone(project):
    text = "See `src/version.py` and `src/engine/core.c`."
    assert len(stale(project, text)) == 2
    (project.top / "src/engine").mkdir()  # A submodule that is not checked out.
    assert stale(project, text, **{".gitignore": "!\nversion.py\n"}) == []


def test_a_moved_file_is_reported_once_with_its_line_and_new_place(project):
    text = "---\npaths: src/**\n---\n\nRouting\nlives in `src/routes.py`.\n\nSee `src/routes.py`.\n"
    (found,) = project.findings("stale_path", {".claude/rules/api.md": text})
    assert found.line == 6
    assert found.message.endswith("Did you mean `src/api/routes.py`?")


@pytest.mark.parametrize(("folder", "found"), [("packages/web", 1), ("templates/web", 0)])
def test_a_template_speaks_of_other_projects(project, folder, found):
    files = {f"{folder}/AGENTS.md": "See `src/cart.py`."}
    assert len(project.findings("stale_path", files)) == found


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff{text}",
        lambda text: text.replace("- ", "* "),
    ],
    ids=["crlf", "bom", "stars"],
)
def test_the_way_a_file_is_saved_changes_nothing(project, saved):
    text = f"# Map\n\n- `src/cart.py` holds the cart\n\n{DIAGRAM}\n"
    found = project.findings("stale_path", {"CLAUDE.md": saved(text)})
    assert [(f.subject, f.line) for f in found] == [("src/cart.py", 3), ("src/worker.py", 9)]


def test_your_own_file_is_held_to_your_machine_and_to_a_base_folder(project, home):
    write(home / "bin/here.sh", "")
    write(home / ".claude/CLAUDE.md", "Run `~/bin/here.sh` and `~/bin/gone.sh`. See `src/cart.py`.")
    alone = gl.lint(home / ".claude")
    assert list(alone.findings.subject) == ["~/bin/gone.sh"]
    assert "Did not look up the relative paths" in alone.notes[0]
    based = gl.lint(home / ".claude", base_dir=project.top)
    assert set(based.findings.subject) == {"~/bin/gone.sh", "src/cart.py"}
