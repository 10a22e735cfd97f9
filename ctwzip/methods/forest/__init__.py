"""Methods 6, 7 and 8: many context trees, a trained network, and a mixer with experts.

FROZEN since format 2, the files in `models/` included.
"""
