import pytest

from grudgelab.events.shell import UNKNOWN, command_field, read_shell


def field(line, name):
    return command_field(read_shell(line).commands[-1], name)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("git commit -am 'a' --message=b -mc", "a\n\nb\n\nc"),
        (
            "git commit -m \"$(cat <<'EOF'\nfix: it's $x\n\n\nbody  \nEOF\n)\"",
            "fix: it's $x\n\nbody",
        ),
        ("git commit -F - <<EOF\na\nEOF", "a"),
        ("git commit -F- <<< a", "a"),
        ("printf 'a\\n\\n%s\\n' b | git commit --file=-", "a\n\nb"),
        ("echo a > m; echo b >> m; cd x; git commit -F ../m", "a\nb"),
        ('tee m <<< a; git commit -m "$(cat m)"', "a"),
        ('echo a > m; git commit -m "$(<m)"', "a"),
        ("git commit -F <(echo a)", "a"),
        ("m='fix: a'; git commit -m \"$m\"", "fix: a"),
        ("git commit -m a --trailer Refs=1 --trailer 'B: c'", "a\n\nRefs: 1\nB: c"),
        ("git commit -m a -m 'A: b' -s", f"a\n\nA: b\nSigned-off-by: {UNKNOWN}"),
        ('git commit -m "fix: bump $VERSION"', f"fix: bump {UNKNOWN}"),
        ('git commit -m "$MESSAGE"', None),
        ("git commit", None),
        ("git commit --amend --no-edit", None),
        ("git commit -F unseen", None),
        ("echo a >> m; git commit -F m", None),
        ("echo a > m; sed -i s/a/b/ m; git commit -F m", None),
        ("echo a | tr a b | git commit -F -", None),
        ("git commit --fixup HEAD -m a", None),
        ("git commit --dry-run -m a", None),
        ("git stash -m a", None),
    ],
)
def test_the_commit_message_is_what_git_would_store(line, message):
    assert field(line, "message") == message


def test_the_subject_is_the_first_line():
    assert field("git commit -m 'a\nb' -m c", "subject") == "a"
    assert field('git commit -m "$A" -m c', "subject") is None


@pytest.mark.parametrize(
    ("line", "title", "body"),
    [
        ("gh pr create -t a --body \"$(cat <<'E'\nb\nE\n)\"", "a", "b"),
        ("gh issue comment 1 --body-file - <<< b", None, "b\n"),
        ("glab mr create --title=a -d b", "a", "b"),
        ("gh pr create --fill", None, None),
        ("gh secret set X --body b", None, None),
    ],
)
def test_titles_and_bodies(line, title, body):
    assert (field(line, "title"), field(line, "body")) == (title, body)
