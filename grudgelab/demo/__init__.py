"""A synthetic Claude Code history with its rules, for trying grudgelab without one's own."""

from grudgelab.demo.files import DemoHistory, demo_history, write_history

__all__ = ["DemoHistory", "demo_history", "write_history"]
