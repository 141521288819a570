"""`train` and `evaluate`."""
