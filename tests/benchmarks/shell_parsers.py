"""How often a shell reader finds exactly the programs that real bash runs.

    python tests/benchmarks/shell_parsers.py [GENERATED_LINES]

tree-sitter-bash is measured too if it can be imported. It is only a parser, so the comparison
asks only what a parser can answer: it accepts the line and sees every command that bash ran.
It leaves out the lines that need more, such as `eval`, or that bash rejects.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings

sys.path.insert(0, str(Path(__file__).parents[1]))

from shell.lines import GENERATED, WRITTEN
from shell.real_bash import BASH, StubbedBash, calls_read

from grudgelab.events.shell import read_shell

NEEDS_MORE_THAN_A_PARSER = r"\b(?:bash|eval|trap|command|time|run|cmd|x=|in one)\b"


def generated_lines(count):
    lines = []

    @settings(
        max_examples=count, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(GENERATED)
    def collect(line):
        lines.append(line)

    collect()
    return list(dict.fromkeys(lines))


def our_programs(line):
    read = read_shell(line)
    return {command.program for command in read.commands} if read.readable else None


def tree_sitter_reader():
    try:
        import tree_sitter
        import tree_sitter_bash
    except ImportError:
        return None
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))

    def names(node):
        if node.type == "command_name":
            yield re.sub(r"""\\\n|['"\\]""", "", node.text.decode())
        for child in node.children:
            yield from names(child)

    def programs(line):
        root = parser.parse(line.encode()).root_node
        return None if root.has_error else set(names(root))

    return programs


def is_for_a_parser(line):
    accepted = subprocess.run([BASH, "-n", "-c", line], capture_output=True).returncode == 0
    return accepted and not re.search(NEEDS_MORE_THAN_A_PARSER, line)


def report(title, lines, bash):
    calls = {line: bash.calls(line) for line in lines}
    exact = sum(calls_read(line) == calls[line] for line in lines)
    print(f"{title}: grudgelab finds exactly bash's calls and arguments in {exact}/{len(lines)}")
    ran = {line: {call[0] for call in calls[line]} for line in filter(is_for_a_parser, lines)}
    for name, programs in (("grudgelab", our_programs), ("tree-sitter-bash", tree_sitter_reader())):
        if programs is None:
            print(f"  {name}: not installed")
            continue
        found = {line: programs(line) for line in ran}
        rejected = sum(names is None for names in found.values())
        missed = sum(names is not None and not ran[line] <= names for line, names in found.items())
        agreed = len(ran) - rejected - missed
        print(
            f"  {name}: agrees on {agreed}/{len(ran)}, rejects {rejected}, silently misses {missed}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        stubbed = StubbedBash(Path(folder))
        report("Written lines", WRITTEN, stubbed)
        report("Generated lines", generated_lines(int([*sys.argv, 1000][1])), stubbed)
