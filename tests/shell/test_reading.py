import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grudgelab.events.shell import UNKNOWN, command_field, file_effects, may_edit, read_shell


def programs(line):
    return [command.program for command in read_shell(line).commands]


def test_substitutions_come_first_and_wrappers_before_what_they_run():
    assert programs("a $(b) | sudo c; > f; X=1") == ["b", "a", "sudo", "c", "", ""]


def test_a_wrapped_command_names_its_wrappers():
    command = read_shell("sudo uv run python3 -m pip install x").commands[-1]
    assert (command.program, command.args) == ("pip", ("install", "x"))
    assert command.via == ("sudo", "uv", "python")


def test_spans_point_into_the_original_text():
    line = "  a 'b'  &&  c `d e` 2>&1 # f\nbash -c 'g' ; cat <<E\n$(h i)\nE"
    spans = [line[command.start : command.end] for command in read_shell(line).commands]
    assert spans == ["a 'b'", "d e", "c `d e` 2>&1", "bash -c 'g'", "bash -c 'g'", "h i", "cat <<E"]


def test_only_later_stages_are_piped():
    assert [c.piped for c in read_shell("a | b | sudo c; d").commands] == [0, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("x", ""),
        ("cd a && cd ../b/c; x", "b/c"),
        ("cd a; cd /r || exit; x", "/r"),
        ("(cd a); cd b | y; bash -c 'cd c'; x", ""),
        ("pushd a; pushd b; popd; x", "a"),
        ("cd a; cd -; x", ""),
        ("cd; x", "~"),
        ("cd $D; cd a; x", None),
        ("if y; then cd a; fi; x", None),
        ("cd a; git -C b -C c status", "a/b/c"),
        ("git -C b status; git commit -C HEAD", ""),
        ("env -C a x", "a"),
        ("D=/r; cd $D/a; sh -c x", "/r/a"),
    ],
)
def test_the_folder_follows_cd(line, folder):
    assert read_shell(line).commands[-1].folder == folder


@pytest.mark.parametrize(
    "line",
    [
        "x $v",
        "v=a; read v; x $v",
        "v=a; y || v=b; x $v",
        "v=a; if y; then v=b; fi; x $v",
        "v=a; sh -c 'x $v'",
        "v=a; printf -v v b; x $v",
        "v=1; ((v++)); x $v",
        "v=a; f() { local v=b; }; unset v; f; x $v",
        "x $(y && echo a || echo b | z)",
    ],
)
def test_values_are_not_guessed(line):
    assert set("".join(read_shell(line).commands[-1].args)) == {UNKNOWN}


def test_lines_before_a_syntax_error_have_run():
    line = read_shell("a\nb; c 'd")
    assert not line.readable
    assert [command.program for command in line.commands] == ["a"]


@pytest.mark.parametrize(
    "line",
    [
        "a " * 600_000,
        "$(" * 5000,
        "( " * 5000,
        "$((" * 5000,
        "! " * 5000 + "a",
        "sudo " * 5000 + "a",
        "a=xx;" + "a=$a$a;" * 100,
        "f0() { a; };" + "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(40)) + "f40",
    ],
    ids=lambda line: line[:12],
)
def test_lines_past_a_limit_are_unreadable(line):
    assert not read_shell(line).readable


def test_long_flat_lines_are_read():
    assert len(programs("a b && " * 20_000 + "c")) == 20_001


PIECES = r"""
git commit -m -F - -C -c -i -- bash eval xargs find -exec sed tee cp mv rm cat echo printf %
cd export f f() for in do done if then fi case esac ;; [[ ]] (( )) ( ) { } {a,b} ${ $( $ $@ $1
x= x+= $x ' " ` \ $' < > >> << <<< <( & && | ; # = E uv run npx env time ²
"""


@settings(max_examples=500, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES.split(), "\ud800", "\n", "''"]), max_size=12),
    st.sampled_from([" ", ""]),
)
def test_any_text_can_be_read_and_no_edit_slips_past_may_edit(pieces, gap):
    line = gap.join(pieces)
    for command in read_shell(line).commands:
        assert 0 <= command.start <= command.end <= len(line)
        assert command_field(command, "message") != UNKNOWN
        edits = any(effect.verb in ("edit", "delete") for effect in file_effects(command))
        assert may_edit(line) or not edits or not gap
