import pytest
from sessions import write

import grudgelab as gl

RULE = '[[rule]]\nfile = "CLAUDE.md"\ntext = "Never run `git stash`."\n'
V1 = "version = 1\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"# Ours\nversion = 2\nnew_key = 1\n{RULE}", 2, "version 2 is newer"),
        (RULE, 1, "has to open with `version = 1`"),
        ('version = "1"', 1, "`version` has to be a whole number"),
        (f"{V1}\n[[rule]\n", 3, "not valid TOML"),
        (f"{V1}{RULE}predicate = 'never", 5, "not valid TOML"),
        (f"{V1}{RULE}disable = true", 5, "Did you mean `disabled`?"),
        (f"{V1}\n[[rules]]\n", 3, "Did you mean `rule`?"),
        (f"{V1}[rule]\nfile = 'x'", 2, "written as `[[rule]]`"),
        (f"{V1}rule = [{{file = 'a', text = 'b'}}]", 2, "open each rule with a line"),
        (f"{V1}{RULE}disabled = 'yes'", 5, "true or false"),
        (f"{V1}{RULE}predicate = ' '", 5, "a string that is not empty"),
        (f"{V1}{RULE}wrong = [1]", 5, "event ids as strings"),
        (f"{V1}[[rule]]\nfile = 'CLAUDE.md'", 2, "has no `text`"),
        (f"{V1}[[check]]\nname = 'x'", 2, "has no `predicate`"),
        (f"{V1}{RULE}{RULE}", 5, "already at line 2"),
        (f"{V1}{RULE}predicate = 'never say emoji'\n[[check]]\npredicate = 'no'", 7, "column 1"),
        (f"{V1}[[check]]\npredicate = 'never say regex \"(\"'", 3, "in the predicate"),
        (f"{V1}\n[knowledge.tools]\nprogrammes = ['x']", 3, "programmes"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_mistake_is_named_with_its_file_and_line(project, text, line, cause, newline):
    write(project.toml, text.replace("\n", newline))
    with pytest.raises(gl.InputError) as raised:
        project.audit()
    assert str(raised.value).startswith(f"{project.toml}:{line}: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"version = 1\n# caf\xe9", ":2: this is not UTF-8"), (b"#" * 2_000_000, "at most 1,048,576")],
    ids=["latin-1", "oversized"],
)
def test_a_file_that_cannot_be_read_is_refused(project, content, cause):
    project.toml.write_bytes(content)
    with pytest.raises(gl.InputError, match=cause):
        project.audit()


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n", V1])
def test_an_empty_file_corrects_nothing(project, text):
    write(project.toml, text)
    assert project.audit().corrections is None


def test_a_file_from_windows_reads_the_same(project):
    write(project.toml, "\ufeff" + f"{V1}{RULE}disabled = true\n".replace("\n", "\r\n"))
    assert project.result("stash").correction == "disabled"
