"""Fail a build if the agent broke its rules too often, and print the proof.

    python examples/gate_history.py [TRANSCRIPTS RULES]

With no arguments it reads the bundled synthetic history, which fails the gate.
"""

import sys

import grudgelab as gl

MIN_SCORE = 95

if len(sys.argv) > 1:
    transcripts, rules = sys.argv[1:]
else:
    print("This history is synthetic.")
    demo = gl.demo_history()
    transcripts, rules = demo.transcripts, demo.rules

audit = gl.audit(transcripts, rules)
print(audit)

for rule in audit.rules.query("violations > 0").head(3).itertuples():
    latest = audit.evidence(rule.rule_id)[-1]
    print(f"\n{rule.text}\n  broken {rule.violations} of {rule.opportunities} times, last by")
    print(f"  {latest.excerpt!r}\n  {latest.file}:{latest.line}")

gate = audit.gate(min_score=MIN_SCORE)
print("\n" + (" ".join(gate.reasons) or "The gate passed."))
sys.exit(gate.exit_code)
