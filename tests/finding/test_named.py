import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grudgelab.errors import InputError
from grudgelab.rules.finding import named_files


def read(machine, content):
    machine.write({"rules.txt": content})
    (file,), notes = named_files([machine.top / "rules.txt"])
    return file, notes


@pytest.mark.parametrize(
    ("yaml", "scope"),
    [
        ('paths:\n  - "src/**/*.ts"\n  - lib/*', ("src/**/*.ts", "lib/*")),
        ('paths: "src/*.{ts,tsx}, lib/**"', ("src/*.{ts,tsx}", "lib/**")),
        ("paths: **/*.ts, {a,b}/** # web", ("**/*.ts", "{a,b}/**")),
        ("paths:\n- **/*.ts\n- 'a/b'\ndescription: a: b", ("**/*.ts", "a/b")),
        ("paths: [**/*.{ts,tsx}, 'a/b']", ("**/*.{ts,tsx}", "a/b")),
        ("paths: {a,b}", ("/{a,b}",)),
        ('paths: ["*.md", "./x", "docs/", "**", "2026"]', ("/*.md", "/x", "/docs/", "**", "/2026")),
        ("paths: []", ()),
        ("paths:", ()),
        ("globs: **/*.ts", ()),
    ],
)
def test_paths_become_gitignore_globs(machine, yaml, scope):
    file, notes = read(machine, f"---\n{yaml}\n---\nrule")
    assert (file.scope, notes) == (scope, [])


@pytest.mark.parametrize(
    "yaml",
    ['paths: "src', "paths:\n  a: b", "paths: " + "[" * 2000, "paths: " + "a" * 70_000],
    ids=["open quote", "mapping", "deep", "long"],
)
def test_broken_front_matter_loads_unscoped_with_a_note(machine, yaml):
    file, (note,) = read(machine, f"---\n{yaml}\n---\nrule")
    assert file.scope == ()
    assert "front matter" in note


@given(st.lists(st.from_regex(r"(\*\*|src|\{a,b\})/\*\.(ts|\{js,py\})", fullmatch=True)))
def test_every_spelling_of_a_list_gives_the_same_scope(machine, globs):
    spellings = json.dumps(globs), ", ".join(globs), "".join(f"\n  - {glob}" for glob in globs)
    for paths in spellings:
        text = f"---\npaths: {paths}\n---\nrule\n"
        file, _ = read(machine, "\ufeff" + text.replace("\n", "\r\n"))
        assert (file.scope, file.text) == (tuple(globs), text)


@given(st.text("@`<!->[]{}*:,'\"\\\n\0 ~#a") | st.text())
def test_any_text_can_be_named(machine, text):
    file, notes = read(machine, f"---\npaths: {text}\n---\n{text}")
    assert (file.origin, file.root) == ("named", None)
    assert not any("\n" in note for note in notes)


@pytest.mark.parametrize(
    ("loaded", "ignored"),
    [
        (["CLAUDE.md", ".claude/rules/a.md", "rules/b.md", "CLAUDE.local.md"], ["AGENTS.md"]),
        (["AGENTS.md"], ["README.md"]),
        ([".claude/rules/a.md", "AGENTS.md"], ["README.md"]),
        (["a.md", "b.md"], ["c.txt", "deep/d.md"]),
    ],
)
def test_a_named_folder_gives_its_instruction_files_once(machine, loaded, ignored):
    machine.write(dict.fromkeys(loaded + ignored, "x"))
    files, _ = named_files([machine.top, machine.top / loaded[0]])
    assert machine.names(files) == loaded


def test_a_named_file_imports_from_anywhere(machine):
    machine.write({"a/rules.md": "@../b.md @gone.md", "b.md": "x"})
    files, (note,) = named_files([machine.top / "a/rules.md"])
    assert machine.names(files) == ["a/rules.md", "b.md"]
    assert "@gone.md" in note


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone.md", r"gone.md: cannot be read \(No such file"),
        ("latin.md", "latin.md:3: not UTF-8"),
        ("big.md", "big.md: over 4 MiB"),
        ("empty", "empty: no markdown file"),
    ],
)
def test_an_unusable_name_is_an_error(machine, name, message):
    machine.write({"latin.md": b"\xef\xbb\xbfa\nb\n\xe9", "big.md": "x" * 5_000_000, "empty/a": ""})
    with pytest.raises(InputError, match=message):
        named_files([machine.top / name])


def test_prose_between_two_rules_is_no_front_matter(machine):
    file, notes = read(machine, '---\nKeep paths short: "always\n---\nrule')
    assert (file.scope, notes) == ((), [])
