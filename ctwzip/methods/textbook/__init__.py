"""Method 1: exact binary CTW.

FROZEN since format 1. Its speed may change here, but no bit that it writes or reads.
"""

from ctwzip.methods.textbook.method import Textbook

__all__ = ["Textbook"]
