"""Fits LiarOrNot: every choice is made inside the training games."""
