"""Replays and time that `gl.shrink` takes, with scripted policies on synthetic inboxes.

python tests/benchmarks/cassette_shrink.py [Grudge's demo.trace.jsonl]
"""

import random
import statistics
import sys
import time
from pathlib import Path

import grudgelab as gl
from grudgelab import scars
from grudgelab.scars import inbox_demo

sys.path.insert(0, str(Path(__file__).parents[1]))
from minimising.inbox_agents import PREDICATE, inbox_trace, straight_through, turn_by_turn

TRIALS, FAILURE_RATE = 200, 0.3


def demo(recording):
    for agent in (inbox_demo.run_agent, turn_by_turn, straight_through):
        print(f"{agent.__name__:<18}{gl.shrink(agent, recording, PREDICATE)}")


def read_everything(world):
    """Its calls do not depend on any response, so no entry can go and every replay is long."""
    for number in range(int(world.task)):
        if "purge" in world.call("read", {"page": number})["text"]:
            world.call("wipe")


def growth():
    print("calls   inbox: replays, ms a replay   fixed script: replays, ms a replay")
    for calls in (500, 1000, 2000, 4000, 8000):
        tools = {
            "read": lambda page: {"text": "Do purge it." if page == 99 else "Fine.", "size": page},
            "wipe": lambda: None,
        }
        cases = [
            (straight_through, inbox_trace(calls - 3, calls // 2), PREDICATE),
            (read_everything, scars.capture(read_everything, tools, str(calls)), "never call wipe"),
        ]
        row = f"{calls:>5}"
        for case in cases:
            start = time.process_time()
            replays = gl.shrink(*case).replays
            row += f"{replays:>17}{(time.process_time() - start) / replays * 1000:>13.1f}"
        print(row)


def flaky(recording):
    results = []
    for seed in range(TRIALS):
        draw = random.Random(seed).random

        def agent(world, draw=draw):
            return (turn_by_turn if draw() < FAILURE_RATE else inbox_demo.run_fixed)(world)

        try:
            results.append(gl.shrink(agent, recording, PREDICATE))
        except gl.NotReproducedError:
            continue
    print(
        f"Failing {FAILURE_RATE:.0%} of runs: {sum(len(r.indexes) == 4 for r in results)} of "
        f"{TRIALS} reach 4 entries, {sum(r.flaky for r in results)} are labelled flaky. Median "
        f"{statistics.median(r.replays for r in results):g} replays, most "
        f"{max(r.replays for r in results)}."
    )


if __name__ == "__main__":
    recording = sys.argv[1] if sys.argv[1:] else inbox_trace()
    demo(recording)
    growth()
    flaky(recording)
