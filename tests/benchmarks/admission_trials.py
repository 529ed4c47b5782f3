"""How often admission and the gate misjudge a scripted agent that fails 30% of its runs.

python tests/benchmarks/admission_trials.py [SEED]
"""

import random
import sys
from pathlib import Path
from statistics import mean

import grudgelab as gl
from grudgelab.scars import load_agent

TRIALS = 200


def main(seed):
    sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))
    import flaky_cleanup as example

    def always(world):
        return example.clean(world, follow_links=True)

    random.seed(seed)
    flaky, fixed = load_agent(example.run_agent), load_agent(example.run_fixed)
    trace = gl.capture(always, example.TOOLS, example.TASK)
    for label, bad, fix in (
        ("accepted as its own fix", flaky, flaky),
        ("accepted as the fix of an agent that always fails", always, flaky),
        ("admitted as the bad agent, with a true fix", flaky, fixed),
    ):
        made = [gl.admit(trace, example.PREDICATE, bad=bad, fixed=fix) for _ in range(TRIALS)]
        report(label, made, [len(decision.bad + decision.fixed) for decision in made])
    gates = [gl.run_gate(made[0].scar, flaky) for _ in range(TRIALS)]
    report("passes the gate", gates, [gate.results[0].runs for gate in gates])


def report(label, results, replays):
    print(f"{label}: {sum(map(bool, results))} of {TRIALS}, {mean(replays):.1f} replays each")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
