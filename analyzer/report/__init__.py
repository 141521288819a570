"""Public help with the tables that `analyzer.analyze` returns."""
