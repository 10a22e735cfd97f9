"""The arrays layer: stretches of numbers leave a block, and each is predicted from its neighbours.

FROZEN since format 2, the files in `models/` included. Only the choice of stretches and forms may change.
"""

from ctwzip.layers.arrays.layer import Split, declared, join, memory_needed, rest_size, split

__all__ = ["Split", "declared", "join", "memory_needed", "rest_size", "split"]
