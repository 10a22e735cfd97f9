"""Lossless compression by context-tree weighting."""
