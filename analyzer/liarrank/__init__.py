"""Running histograms, Fisher vectors and LiarRank."""
