"""Training and evaluation on labelled games."""
