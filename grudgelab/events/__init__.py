"""What an agent did, in one model for every source: events, shell lines, paths, secrets."""
