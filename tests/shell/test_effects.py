import pytest

from grudgelab.events.shell import file_effects, may_edit, read_shell


def effects(line):
    return [effect for command in read_shell(line).commands for effect in file_effects(command)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x < a > b 2>> c", "edit c, read a, edit b"),
        ("x 2>&1 >/dev/null >&2", ""),
        ("{ x; } &> a", "edit a"),
        ("cd d && git -C e log > ../a", "edit a"),
        ("cd $D; rm a /b $c/d", "delete /b"),
        ("x | sudo tee -a a b", "edit a, edit b"),
        ("sed -n 1p a", "read a"),
        ("sed -i '' s/x/y/ a", "edit a"),
        ("sed -i '' -e s/x/y/ a", "edit a"),
        ("sed -Ei.bak -e s/x/y/ a b", "edit a, edit b"),
        ("perl -0pi -e s/x/y/ a", "edit a"),
        ("perl -Mstrict a.pl b", ""),
        ("awk -F, '{print}' n=1 a", "read a"),
        ("gawk -i inplace 1 a", "edit a"),
        ("grep -A 3 .env a", "read a"),
        ("rg -g '*.py' -e x a", "read a"),
        ("jq --arg k v .x a", "read a"),
        ("yq eval -i .x=1 a", "edit a"),
        ("head -n 5 a -; tail -5 b", "read a, read b"),
        (". ./a b", "read a"),
        ("ls a; stat a; test -f a; echo a", ""),
        ("cp a b; cp a b d; cp -t e x/a", "edit b, edit d/a, edit d/b, edit e/a"),
        ("mv a d/", "delete a, edit d/a"),
        ("ln -sf a b; touch -d now c", "edit b, edit c"),
        ("rsync -a a host:b", ""),
        ("dd if=a of=b bs=1", "read a, edit b"),
        ("curl -sLo a x", "edit a"),
        ("git apply <<E\n--- a/x\n+++ b/x\n--- a/y\n+++ /dev/null\nE", "edit x, delete y"),
        ("rm -rf d/{a,b} k=v", "delete d/a, delete d/b, delete k=v"),
        ("for f in a b; do rm $f; done", "delete a, delete b"),
        ("find . -exec rm {} +", ""),
        ("git rm a; git rm --cached b; git rm -n c", "delete a"),
        ("git -C d add a ':!b'; git commit -m x c", "stage d/a, stage c"),
    ],
)
def test_files_and_what_happens_to_them(line, expected):
    assert ", ".join(f"{effect.verb} {effect.path}" for effect in effects(line)) == expected
    assert may_edit(line) or not ("edit" in expected or "delete" in expected)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("cat > a <<'E'\n$x\nE", "$x\n"),
        ("echo -n x y >> a", "x y"),
        ("printf '%s\\n' x y | tee a", "x\ny\n"),
        ("{ echo x; echo y; } > a", "x\ny\n"),
        ("x > a", None),
        ("echo x 2> a", None),
    ],
)
def test_written_text_is_known_when_the_line_shows_it(line, text):
    assert [effect.text for effect in effects(line)] == [text]


@pytest.mark.parametrize(
    "line", ["git status 2>&1 | head", "sed -n 1p a >/dev/null", "npm run format"]
)
def test_may_edit_passes_over_lines_that_only_look(line):
    assert not may_edit(line)
