"""The block-sorting method: sort a block by context, and code the result as runs."""

from ctwzip.methods.sorting.method import Sorting

__all__ = ["Sorting"]
