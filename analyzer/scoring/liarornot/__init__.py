"""LiarOrNot (Bai et al., 2019), live: a classifier for each channel, fused late."""

from analyzer.scoring.liarornot.model import load

__all__ = ["load"]
