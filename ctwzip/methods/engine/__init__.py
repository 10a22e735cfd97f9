"""Methods 2, 3 and 4: the first engine. Its parameter is log2 of the node table's bytes.

FROZEN since format 1, the files in `models/` included.
"""
