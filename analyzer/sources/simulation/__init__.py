"""Simulated games and tables. Nobody in them is real."""
