"""The audit: holding each session to its rules, and counting what happened."""
