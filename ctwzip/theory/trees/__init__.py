"""Context-tree weighting: its prior, its memory, its posterior over trees, and its file."""
