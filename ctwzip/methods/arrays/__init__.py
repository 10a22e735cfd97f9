"""The arrays layer: stretches of numbers leave a block, and each is predicted from its neighbours."""

from ctwzip.methods.arrays.layer import Split, declared, join, memory_needed, prepare, rest_size, split

__all__ = ["Split", "declared", "join", "memory_needed", "prepare", "rest_size", "split"]
