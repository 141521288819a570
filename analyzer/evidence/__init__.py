"""The kinds of evidence about hidden roles, one folder each, and their fusion."""
