"""Find everyone in a video whose people are not known beforehand."""
