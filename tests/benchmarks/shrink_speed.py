"""Time the search's own work for each call of its test, on synthetic inputs of growing length.

python tests/benchmarks/shrink_speed.py
"""

import json
import time

import grudgelab as gl

LENGTHS = (500, 2_000, 8_000, 32_000)
SHAPES = {
    "items": lambda parts: parts,
    "text": lambda parts: ["\n".join(parts)],
    "json": lambda parts: [json.dumps([{"note": part} for part in parts])],
}


def microseconds_per_call(items: list[str], marks: list[str], flaky: bool) -> float:
    in_test = 0.0

    def fails(candidate: list[str]) -> bool:
        nonlocal in_test
        start = time.process_time()
        text = " ".join(candidate)
        failed = all(mark in text for mark in marks)
        in_test += time.process_time() - start
        return failed

    start = time.process_time()
    calls = gl.shrink_items(items, fails, flaky=flaky).calls
    return (time.process_time() - start - in_test) / calls * 1e6


if __name__ == "__main__":
    print(f"{'microseconds a call':<20}" + "".join(f"{length:>10}" for length in LENGTHS))
    for name, flaky in (("items", False), ("items", True), ("text", False), ("json", False)):
        row = f"{name + ', flaky' * flaky:<20}"
        for length in LENGTHS:
            parts = [f"Entry e{index}x holds a few plain words." for index in range(length)]
            marks = [f"e{length * tenths // 10}x" for tenths in (1, 4, 9)]
            row += f"{microseconds_per_call(SHAPES[name](parts), marks, flaky):>10.0f}"
        print(row)
