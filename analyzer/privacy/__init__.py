"""Withdrawal and pseudonyms."""
