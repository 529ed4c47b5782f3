"""Time capturing, replaying and judging synthetic runs of growing length.

    python tests/benchmarks/replay_speed.py

Each figure is the median processor time of several tries, in milliseconds.
"""

import statistics
import time

from grudgelab import scars

TEXT = "Page {0} of the report says that nothing much happened in week {0}. " * 3
TOOLS = {"read": lambda page: {"page": page, "text": TEXT.format(page)}, "send": lambda body: None}


def agent(world):
    for page in range(int(world.task) - 1):
        text = world.call("read", {"page": page})["text"]
    world.call("send", {"body": text})


def milliseconds(tries, function, *args):
    times = []
    for _ in range(tries):
        start = time.process_time()
        function(*args)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


if __name__ == "__main__":
    print("calls  capture   replay    judge")
    for size in (20, 200, 2000, 8000):
        trace = scars.capture(agent, TOOLS, str(size))
        figures = (
            milliseconds(3, scars.capture, agent, TOOLS, str(size)),
            milliseconds(25, scars.replay, agent, scars.Cassette.from_trace(trace)),
            milliseconds(5, scars.judge_trace, "never flow read to send", trace),
        )
        print(f"{size:5}" + "".join(f"{figure:9.1f}" for figure in figures))
