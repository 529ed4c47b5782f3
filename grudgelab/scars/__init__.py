"""Capturing an agent's run, replaying it in a frozen world, and keeping a failure as a Scar."""
