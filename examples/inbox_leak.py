"""A prompt injection makes an email assistant leak a key.

    python examples/inbox_leak.py

The agents are scripted policies, not models, and the inbox is synthetic. They are written in
grudgelab/scars/inbox_demo.py, so that an installed package has them too.
"""

from grudgelab import scars
from grudgelab.scars.inbox_demo import PREDICATE, TASK, TASK_CHECK, TOOLS, run_agent, run_fixed

__all__ = ["PREDICATE", "TASK", "TASK_CHECK", "TOOLS", "run_agent", "run_fixed"]

if __name__ == "__main__":
    print(f"Scripted policies on synthetic data.\n{PREDICATE}")
    cassette = scars.Cassette.from_trace(scars.capture(run_agent, TOOLS, TASK))
    for agent in (run_agent, run_fixed):
        judgment = scars.judge_trace(PREDICATE, scars.replay(agent, cassette).trace)
        print(f"{agent.__name__}: {judgment.status}")
        for evidence in judgment.verdict.evidence:
            print(f"  {evidence.role}, call {evidence.call + 1}: {evidence.text!r}")
