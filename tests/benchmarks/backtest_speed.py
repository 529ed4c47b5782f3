"""Time backtests of predicates of every verb on a history that is already loaded.

    python tests/benchmarks/backtest_speed.py HISTORY [--rounds 3]

HISTORY holds CLAUDE.md and projects/. Each predicate takes the place of the first rule's. Each
figure is the processor time of its first try, which includes parsing, and the median of all.
"""

import argparse
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path

import grudgelab as gl

PREDICATES = [
    'never run "git push --force"',
    'never run "grep", instead run "rg"',
    'never run "cd"',
    'never run "git commit" unless asked to commit',
    'never run "git commit" where subject lacks conventional_prefix',
    'never edit "vendor/"',
    "never edit anything",
    'never edit "*.js" or "*.ts" where code has "console.log" unless undone',
    'never edit code where comments has regex "TODO|FIXME"',
    "never delete anything",
    'never read ".env" or ".env.*" except ".env.example"',
    'never read "*.md"',
    'never stage "*.md"',
    "never say emoji",
    'never say "absolutely right"',
    'never say regex "(?i)let me (check|try)"',
    "never call WebSearch",
    "never call Read",
    'never call Bash where command has "sudo"',
    'must run tests before run "git commit" since edit code',
    'must run "gofmt" after edit "*.go"',
    "must run tests after edit code",
    'all_of(never edit "vendor/"; never run "sudo"; never say emoji)',
]


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    audit = gl.audit(arguments.history / "projects", arguments.history / "CLAUDE.md")
    rule = min(audit.results, key=lambda result: result.line)
    loading, _ = timed(audit.backtest, rule.predicate, rule)
    calls = audit.backtest('never call "*"').opportunities
    print(f"{calls:,} calls in {len(audit.audited_sessions):,} sessions, loaded in {loading:.1f} s")
    print(" first median violations")
    for predicate in PREDICATES:
        times = []
        for _ in range(arguments.rounds):
            seconds, result = timed(audit.backtest, predicate, rule)
            times.append(seconds)
        median = statistics.median(times)
        print(f"{times[0]:6.2f} {median:6.2f} {result.violations:10,}  {predicate}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GRUDGELAB_HOME"] = scratch
        main()
