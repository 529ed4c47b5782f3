import pytest
from hypothesis import given, settings
from shell.lines import GENERATED, WRITTEN
from shell.real_bash import StubbedBash, calls_read, is_modern_bash

pytestmark = pytest.mark.skipif(not is_modern_bash(), reason="needs bash 5.2 or later")


@pytest.fixture(scope="module")
def bash(tmp_path_factory):
    return StubbedBash(tmp_path_factory.mktemp("bash"))


@pytest.mark.parametrize("line", WRITTEN)
def test_written_lines_make_the_calls_that_bash_makes(bash, line):
    assert calls_read(line) == bash.calls(line)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(GENERATED)
def test_generated_lines_make_the_calls_that_bash_makes(bash, line):
    assert calls_read(line) == bash.calls(line, statuses="0")
