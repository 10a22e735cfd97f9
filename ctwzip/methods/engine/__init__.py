"""Methods 2, 3 and 4: the first engine. Its parameter is log2 of the node table's bytes.

FROZEN since format 1, the files in `models/` and the encoder's choices included. Its speed may change
here, but no bit that it writes or reads.
"""

from ctwzip.methods.engine.method import Engine

__all__ = ["Engine"]
