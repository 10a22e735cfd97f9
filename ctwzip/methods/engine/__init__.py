"""The engine behind every level, as a block method. Its parameter is log2 of the node table's bytes."""

from ctwzip.methods.engine.method import Engine

__all__ = ["Engine"]
