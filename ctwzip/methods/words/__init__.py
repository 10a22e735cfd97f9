"""Method 9: English text as word codes, through the first engine. Its parameter is the engine's.

FROZEN since format 2, the files in `models/` and the encoder's choices included. Its speed may change
here, but no bit that it writes or reads.
"""

from ctwzip.methods.words.method import Words

__all__ = ["Words"]
