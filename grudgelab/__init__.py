"""See which of your rules a coding agent breaks, with receipts."""

__version__ = "0.1.0"
