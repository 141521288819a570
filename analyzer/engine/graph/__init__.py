"""Interaction networks (FFDINs and NDINs), the four behaviour features and DeceptionRank."""
