"""`findings`: the DeceptionRank paper's claims, tested on a data set."""
