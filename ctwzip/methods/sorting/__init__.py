"""The block-sorting method: sort a block by context, and code the result as runs.

FROZEN since format 2, the files in `models/` and the encoder's choices included. Its speed may change
here, but no bit that it writes or reads.
"""

from ctwzip.methods.sorting.method import Sorting

__all__ = ["Sorting"]
