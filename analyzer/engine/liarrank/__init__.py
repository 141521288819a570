"""Running histograms and LiarRank."""
