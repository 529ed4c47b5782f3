"""Claude Code transcripts. The format is not stable, so shapes decide, never versions."""
