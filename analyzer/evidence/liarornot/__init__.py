"""LiarOrNot (Bai et al., 2019): a classifier for each channel, fused late."""
