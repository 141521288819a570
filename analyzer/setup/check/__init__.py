"""`check`: try each source before a meeting."""
