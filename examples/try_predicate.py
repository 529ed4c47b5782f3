"""See what a rule would have caught before adding it to CLAUDE.md.

    python examples/try_predicate.py [TRANSCRIPTS]

With no argument it reads the bundled synthetic history. docs/predicates.md has the language.
"""

import sys

import grudgelab as gl

PREDICATE = 'must successfully run tests before run "git push" since edit code'

if len(sys.argv) > 1:
    transcripts = sys.argv[1]
else:
    print("This history is synthetic.")
    transcripts = gl.demo_history().transcripts

result = gl.check(PREDICATE, transcripts)

print(PREDICATE)
if result.opportunities:
    print(f"Broken at {len(result.receipts)} of {result.opportunities} opportunities.")
else:
    print("It never came up, so this history says nothing about it.")
for receipt in result.receipts[-3:]:
    print(f"\n{receipt.excerpt!r}: {receipt.why}\n  {receipt.file}:{receipt.line}")
