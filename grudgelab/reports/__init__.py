"""Results as text, for a terminal or for Markdown."""
