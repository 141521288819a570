"""Models that turn a game's measurements into suspicion."""
