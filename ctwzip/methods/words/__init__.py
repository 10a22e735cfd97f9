"""Method 9: English text as word codes, through the first engine. Its parameter is the engine's.

FROZEN since format 2, the files in `models/` included.
"""
