"""Method 5: sort a block by context, and code the result as runs.

FROZEN since format 2, the files in `models/` included.
"""
