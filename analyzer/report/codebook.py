"""What a column means: `describe("people", "watched")`."""

from analyzer.analysis.codebook import describe

__all__ = ["describe"]
